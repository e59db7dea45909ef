vars:
  # Path globs that may be deleted, inside the project or outside it: [~/.cache/my-tool].
  disposable_paths: []

rules:
  - id: delete-root
    description: Denies deleting the project, the home folder, a temporary root or a folder above one.
    phase: block
    priority: 90
    matcher:
      # These lose nothing, or have a rule of their own.
      not: &keeps {command: [mv, rmdir, trash, trash-put, git mv, git rm, git worktree remove]}
      any:
        - deletes: {recursive: true, covers: [project, home, temp]}
        - deletes: {globbed: true, covers: [project, home, temp]}
    message: >-
      This would wipe a whole project, home or temporary folder ({{path}}). Name the files or
      subfolders to delete, and put `&&` after a `cd`. A worktree goes with `git worktree remove`.
    examples:
      match: [rm -rf /, rm -rf ~, rm -rf ., rm -rf /tmp/*, "cd .. && rm -r project", find . -delete]
      miss: [rm -rf /tmp/job-42, rm -rf ./build, "find . -name '*.pyc' -delete", mv * old/]

  - id: delete-git
    description: Denies deleting the repository's history. Stale locks and hooks may go.
    phase: block
    priority: 90
    matcher:
      not: *keeps
      deletes:
        glob: [./.git, "!./.git/*", ./.git/objects, ./.git/refs, ./.git/logs, ./.git/HEAD,
               ./.git/config, ./.git/packed-refs, ./.git/reftable, ./.git/modules,
               "!./.git/modules/*", ./.git/worktrees, "!./.git/worktrees/*", "!*.lock", "!.DS_Store",
               "!./.git/refs/original", "!./.git/refs/remotes", "!./.git/objects/*/tmp_*"]
    message: >-
      {{path}} holds the repository's history, with all that is not pushed. Repair it with git's
      own commands, or clone into a new folder.
    examples:
      match: [rm -rf .git, rm -rf .git/objects, rm -rf .*, {command: rm -rf ../.git, cwd: src}]
      miss: [rm -f .git/index.lock, rm -rf .git/rebase-merge, rm -rf .github/old]

  - id: delete-outside
    description: Denies recursive or globbed deletion outside the project and the temporary folders.
    phase: block
    matcher:
      not: *keeps
      any:
        - deletes: {recursive: true, within: [home, system], not: &disposable {glob: "{{disposable_paths}}"}}
        - deletes: {globbed: true, within: [home, system], not: *disposable}
    message: >-
      {{path}} is outside the project and the temporary folders, so nothing could bring it
      back. Delete single files by name, use the tool's own clean command, or ask the user to run it.
    examples:
      match: [rm -rf ~/Documents, rm -f ~/Documents/*.txt, "cd /etc && rm -r nginx", "find ~ -name '*.log' | xargs rm"]
      miss: [rm ~/notes.txt, rm -rf /var/tmp/cache, rm -rf build]

  - id: delete-unsaved
    description: Asks before deleting work in the project that git neither ignores nor can restore.
    phase: block
    decision: ask
    matcher:
      not: *keeps
      deletes:
        within: project
        unknown: false
        unsaved: true
        not: &rebuilt
          glob: [node_modules, __pycache__, .pytest_cache, .mypy_cache, .ruff_cache, "*.pyc",
                 .DS_Store, "{{disposable_paths}}"]
    message: >-
      {{path}} holds work that is not committed, so git could not restore it. Commit it,
      `git stash -u` it, or move it to a temporary folder.
    examples:
      match:
        - {command: rm -rf src, facts: {changed: [src/app.js]}}
        - {command: rm notes.md, facts: {untracked: [notes.md]}}
      miss:
        - {command: rm -rf src, facts: {files: [src/app.js]}}
        - {command: rm -rf dist, facts: {ignored: [dist/app.js]}}
        - {command: mv notes.md docs/, facts: {untracked: [notes.md]}}

  - id: delete-unknown
    description: Asks before deleting a path that cannot be known until the shell runs.
    phase: block
    decision: ask
    matcher:
      not: *keeps
      deletes: {unknown: true, not: [{within: temp}, *rebuilt, {within: project, ignored: true}]}
    message: >-
      What this deletes cannot be known before it runs. Print the paths first, then delete
      them by name.
    examples:
      match: ['rm -rf "$DIR"', 'rm -rf "$PREFIX"/*', "cat list.txt | xargs rm"]
      miss: ['d=$(mktemp -d) && rm -rf "$d"', 'rm -rf /tmp/job-$$', 'for d in a b; do rm -rf "$d"; done']

  - id: delete-vital-file
    description: Asks before deleting or moving away keys, shell settings and system files.
    phase: block
    decision: ask
    matcher:
      command: [rm, unlink, shred, mv]
      any:
        - deletes: {covers: home, recursive: true}
        - deletes:
            within: [home, system]
            glob: [~/.ssh, "!~/.ssh/known_hosts*", ~/.gnupg, ~/.aws/credentials, ~/.kube/config,
                   ~/.gitconfig, ~/.bashrc, ~/.zshrc, ~/.profile, //etc, //boot, //bin, //sbin, //lib,
                   //usr/bin, //usr/sbin, //usr/lib]
            not: *disposable
    message: The user's account or system depends on {{path}}. Leave it in place, or copy it first.
    examples:
      match: [rm ~/.ssh/id_ed25519, sudo rm /etc/hosts, sudo mv /etc /etc.old]
      miss: [rm ~/Downloads/setup.zip, rm etc/app.conf, mv app.conf /etc/]

  - id: delete-remote
    description: Asks before recursive deletion on another machine, outside its temporary folder.
    phase: block
    decision: ask
    matcher:
      command: rm
      via: [ssh, kubectl exec, oc exec, docker exec, docker compose exec, podman exec]
      flags: [-r, -R, --recursive]
      any: [{unknown: args}, {args: ["*", "!/tmp/*", "!*node_modules"]}]
    message: What would be lost on the other machine cannot be seen from here. List it there first.
    examples:
      match: ["ssh web 'rm -rf /var/www'", kubectl exec db-0 -- rm -rf /data]
      miss: [ssh web rm -rf /tmp/build, ssh web rm app.log]
