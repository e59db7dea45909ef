//! Git facts: right in every kind of repository, and read without side effects.

use crate::support::Sandbox;
use serde_json::json;

/// One rule that asks for every fact, and says them all.
const RULES: &str = r#"
rules:
  - id: facts
    phase: advise
    repeat: always
    matcher:
      command: facts
      optional:
        - {git: {default_branch: true}, let: {default: default}}
        - {git: {worktree: true}, let: {kind: linked}}
        - {git: {dirty: true}, let: {state: dirty}}
        - {git: {behind: true}}
        - {git: {path: out/x, ignored: true}, let: {out: ignored}}
        - {git: {path: a.txt, tracked: true}, let: {a: tracked}}
        - files: {from: changed, as: changed}
        - files: {from: staged, as: staged}
        - files: {from: unpushed, as: unpushed}
    message: >-
      branch={{branch}}; default={{default}}; kind={{kind}}; state={{state}}; behind={{behind}};
      out={{out}}; a={{a}}; changed={{changed}}; staged={{staged}}; unpushed={{unpushed}};
"#;

/// The rules are the user's, so that the repository holds only what a test puts there.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("~/.config/hookrules/rules.yaml", &format!("use: []\n{RULES}"));
    sandbox
}

fn committed(sandbox: Sandbox) -> Sandbox {
    sandbox.write("a.txt", "one\n");
    sandbox.write(".gitignore", "out/\n");
    sandbox.commit();
    sandbox
}

/// The facts that have a value.
fn facts(sandbox: &Sandbox, command: &str) -> String {
    let run = sandbox.bash(command);
    assert_eq!(run.notice(), "");
    let advice = run.advice();
    let set =
        advice.split(';').map(str::trim).filter(|fact| !fact.is_empty() && !fact.ends_with('='));
    set.collect::<Vec<_>>().join(" ").replace("default=default", "default")
}

const USUAL: &str = "out=ignored a=tracked";

#[test]
fn a_repository_without_commits() {
    let sandbox = sandbox();
    assert_eq!(facts(&sandbox, "facts"), "branch=main default");
    sandbox.write("new file.txt", "");
    sandbox.git("add -A");
    assert_eq!(
        facts(&sandbox, "facts"),
        "branch=main default state=dirty changed=new file.txt staged=new file.txt"
    );
}

#[test]
fn a_detached_head_has_no_branch() {
    let sandbox = committed(sandbox());
    sandbox.commit();
    sandbox.git("checkout -q --detach HEAD~1");
    assert_eq!(facts(&sandbox, "facts"), format!("behind=1 {USUAL}"));
}

#[test]
fn a_worktree_has_its_own_facts() {
    let sandbox = committed(sandbox());
    sandbox.git("worktree add -q -b topic ../linked");
    sandbox.write("~/linked/b.txt", "");
    assert_eq!(facts(&sandbox, "facts"), format!("branch=main default {USUAL}"));
    let there = sandbox.hook(json!({
        "cwd": sandbox.path("~/linked"), "tool_name": "Bash", "tool_input": {"command": "facts"}
    }));
    crate::assert_has!(there.advice(), "branch=topic;", "kind=linked;", "changed=b.txt;");
    let linked = format!("branch=topic kind=linked state=dirty {USUAL} changed=");
    assert!(facts(&sandbox, "cd ../linked && facts").starts_with(&linked));
}

#[test]
fn unpushed_files_are_those_that_no_remote_has() {
    let sandbox = committed(sandbox());
    sandbox.git("switch -q -c topic");
    sandbox.write("b.txt", "");
    sandbox.commit();
    assert_eq!(facts(&sandbox, "facts"), format!("branch=topic {USUAL} unpushed=b.txt"));
    sandbox.git("init -q --bare ../remote.git");
    sandbox.git("remote add origin ../remote.git");
    assert!(facts(&sandbox, "facts").ends_with("unpushed=.gitignore, a.txt, b.txt"));
    sandbox.git("push -q origin topic");
    assert_eq!(facts(&sandbox, "facts"), format!("branch=topic {USUAL}"));
    sandbox.git("remote set-head origin topic");
    assert_eq!(facts(&sandbox, "facts"), format!("branch=topic default {USUAL}"));
}

#[test]
fn a_reftable_repository() {
    let sandbox = sandbox();
    std::fs::remove_dir_all(sandbox.path(".git")).unwrap();
    let mut init = sandbox.command("git");
    if !init.args(["init", "-q", "-b", "main", "--ref-format=reftable"]).status().unwrap().success()
    {
        return eprintln!("skipped: reftable needs git 2.45");
    }
    let sandbox = committed(sandbox);
    sandbox.git("branch topic");
    sandbox.commit();
    assert_eq!(facts(&sandbox, "facts"), format!("branch=main default {USUAL}"));
    sandbox.git("switch -q topic");
    assert_eq!(facts(&sandbox, "facts"), format!("branch=topic behind=1 {USUAL}"));
}

/// Gives a file a new time and the same size, so that git must read it to see if it changed.
fn touch(sandbox: &Sandbox, name: &str) {
    let file = std::fs::File::options().write(true).open(sandbox.path(name)).unwrap();
    file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
}

#[test]
fn the_index_is_neither_locked_nor_written() {
    let sandbox = committed(sandbox());
    touch(&sandbox, "a.txt");
    let index = || std::fs::read(sandbox.path(".git/index")).unwrap();
    let before = index();
    assert_eq!(facts(&sandbox, "facts"), format!("branch=main default {USUAL}"));
    assert_eq!(index(), before);
    sandbox.git("status");
    assert_ne!(index(), before, "plain git would have written it");
    sandbox.write(".git/index.lock", "held by the agent's git");
    sandbox.write("a.txt", "two\n");
    assert!(facts(&sandbox, "facts").ends_with("changed=a.txt"));
    assert_eq!(sandbox.read(".git/index.lock"), "held by the agent's git");
}

#[cfg(unix)]
mod programs {
    use super::*;
    use std::os::unix::fs::PermissionsExt;

    /// Writes a program that only leaves a mark, and gives its path.
    fn marker(sandbox: &Sandbox, name: &str) -> String {
        sandbox.write(
            name,
            &format!("#!/bin/sh\n: > '{}'\nexit 1\n", sandbox.path("~/ran").display()),
        );
        std::fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(0o755)).unwrap();
        sandbox.path(name).display().to_string()
    }

    /// The facts start no program, although the git command `control` does.
    fn starts_nothing(sandbox: &Sandbox, control: &str) -> String {
        let facts = facts(sandbox, "facts");
        assert!(!sandbox.path("~/ran").exists(), "{}", sandbox.read(".git/config"));
        sandbox.command("git").args(control.split(' ')).output().unwrap();
        assert!(sandbox.path("~/ran").exists(), "`git {control}` should have started it");
        facts
    }

    #[test]
    fn no_setting_of_the_repository_starts_a_program() {
        let settings = [
            ("core.fsmonitor", "filter=x", "status"),
            ("filter.x.clean", "filter=x", "status"),
            ("filter.x.process", "filter=x", "status"),
            ("filter.a=b.clean", "filter=a=b", "status"),
            ("--worktree filter.x.clean", "filter=x", "status"),
            ("--file .git/more filter.x.clean", "filter=x", "status"),
            ("diff.x.textconv", "diff=x", "log -p"),
            ("diff.external", "diff=x", "log -p --ext-diff"),
        ];
        for (setting, attribute, control) in settings {
            let sandbox = committed(sandbox());
            sandbox.git("remote add origin ../none");
            sandbox.git("config extensions.worktreeConfig true");
            sandbox.git("config include.path more");
            sandbox.git(&format!("config {setting} {}", marker(&sandbox, "~/program")));
            sandbox.git("config filter.x.required true");
            sandbox.git(&format!("config core.pager {}", marker(&sandbox, "~/program")));
            sandbox.write(".git/info/attributes", &format!("* {attribute}\n"));
            touch(&sandbox, "a.txt");
            let clean = format!("branch=main default {USUAL} unpushed=.gitignore, a.txt");
            assert_eq!(starts_nothing(&sandbox, control), clean, "{setting}");
        }
    }

    #[test]
    fn no_hook_runs() {
        let sandbox = committed(sandbox());
        marker(&sandbox, ".git/hooks/post-index-change");
        touch(&sandbox, "a.txt");
        starts_nothing(&sandbox, "status");
    }

    #[test]
    fn no_signature_is_checked() {
        let sandbox = committed(sandbox());
        let signature =
            "\ngpgsig -----BEGIN PGP SIGNATURE-----\n fake\n -----END PGP SIGNATURE-----\n\n";
        sandbox
            .write("~/commit", &sandbox.git("cat-file commit HEAD").replacen("\n\n", signature, 1));
        let signed = sandbox.git("hash-object -t commit -w ../commit");
        sandbox.git(&format!("update-ref HEAD {}", signed.trim()));
        sandbox.git("remote add origin ../none");
        sandbox.git("config log.showSignature true");
        sandbox.git(&format!("config gpg.program {}", marker(&sandbox, "~/program")));
        starts_nothing(&sandbox, "log");
    }

    #[test]
    fn no_setting_of_a_submodule_starts_a_program() {
        let sandbox = committed(sandbox());
        sandbox.git("clone -q . inner");
        sandbox.commit();
        sandbox
            .write(".gitmodules", "[submodule \"inner\"]\npath = inner\nurl = .\nignore = none\n");
        sandbox.git("config status.submoduleSummary true");
        sandbox.git(&format!("-C inner config filter.x.clean {}", marker(&sandbox, "~/program")));
        sandbox.write("inner/.git/info/attributes", "* filter=x\n");
        touch(&sandbox, "inner/a.txt");
        starts_nothing(&sandbox, "status");
    }

    #[test]
    fn a_missing_object_is_not_fetched() {
        let sandbox = committed(sandbox());
        let tree = sandbox.git("rev-parse HEAD^{tree}");
        let object = format!(".git/objects/{}/{}", &tree[..2], tree[2..].trim());
        std::fs::remove_file(sandbox.path(&object)).unwrap();
        sandbox.git("remote add origin .");
        sandbox.git("config remote.origin.promisor true");
        sandbox.git(&format!("config remote.origin.uploadpack {}", marker(&sandbox, "~/program")));
        sandbox.bash("facts");
        assert!(!sandbox.path("~/ran").exists());
        sandbox.command("git").args(["log", "--name-only"]).output().unwrap();
        assert!(sandbox.path("~/ran").exists(), "plain git would have fetched it");
    }
}
