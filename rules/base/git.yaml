programs:
  git:
    dashed: true
    chdir: -C
    options: [--git-dir, --work-tree, --namespace, --config-env]
    variables: [GIT_SSH_COMMAND, GIT_EDITOR, GIT_SEQUENCE_EDITOR, GIT_PAGER]
    settings: {-c: [core.sshCommand, core.pager, core.editor, alias.*]}
  git push:
    options: [-o, --push-option, --repo]
    flags: [--force, --force-with-lease, --force-if-includes, --dry-run, --follow-tags]
  git reset: {flags: [--hard, --help]}
  git commit: {options: [-m, --message, -F, --file, -C, -c]}
