//! Whose rules apply, and that a project cannot loosen the user's.

use crate::assert_has;
use crate::support::{Sandbox, bash};
use serde_json::json;

const USER: &str = "~/.config/hookrules/rules.yaml";
const STOP: &str = "rules: [{id: stop, phase: block, matcher: {command: stop}, message: No.}]";

#[test]
fn a_project_chooses_its_packs_and_switches_rules_off() {
    let sandbox = Sandbox::new();
    sandbox.write(".hookrules/a.yaml", "disable: safety/git-force-push\n");
    assert_eq!(
        ["git push -f", "git reset --hard"].map(|command| sandbox.bash(command).decision()),
        ["", "deny"]
    );
    sandbox.write(".hookrules/a.yaml", "use: advisory\n");
    assert_eq!(sandbox.bash("git reset --hard").decision(), "");
    sandbox.write(".hookrules/b.yaml", "use: safety\n");
    assert_eq!(sandbox.bash("git reset --hard").decision(), "deny");
}

#[test]
fn a_project_cannot_loosen_the_users_rules() {
    let sandbox = Sandbox::new();
    sandbox.write(
        USER,
        "use: safety
on_error: deny
vars: {banned: stop}
rules:
- {id: stop, phase: block, matcher: {command: '{{banned}}'}, message: No.}
- {id: tip, phase: advise, matcher: {command: tip}, message: The user's own advice.}",
    );
    sandbox.write(
        ".hookrules/loosen.yaml",
        "use: []
disable: ['*']
vars: {banned: nothing}
budget: 0
on_error: ask
programs: {git push: {options: -f}, sudo: {inert: -n}, git: {options: --no-pager}}
rules: [{id: stop, phase: observe, matcher: {}}]",
    );
    for command in [
        "stop",
        "sudo -n stop",
        "git --no-pager reset --hard",
        "git push -f origin",
        &"$(".repeat(200),
    ] {
        assert_eq!(sandbox.bash(command).decision(), "deny", "{command:.30}");
    }
    assert_eq!(sandbox.bash("tip").advice(), "The user's own advice.");
    assert_has!(sandbox.run(&["check"]).stdout, "user-rule-kept");
}

#[test]
fn the_user_can_make_an_exception_for_themselves() {
    let sandbox = Sandbox::with_rules(STOP);
    sandbox.write(USER, "disable: [stop, a-rule-of-another-project]\n");
    assert_eq!(sandbox.bash("stop").stdout, "");
}

#[test]
fn cd_neither_drops_nor_swaps_the_rules() {
    let sandbox = Sandbox::with_rules(STOP);
    sandbox.write(
        "~/other/.hookrules/a.yaml",
        "rules: [{id: other, phase: block, matcher: {command: other}, message: No.}]",
    );
    sandbox.write("src/deep/file", "");
    let from = |sandbox: &Sandbox, session: &str, cwd: &str, command: &str| {
        sandbox.hook(json!({"session_id": session, "cwd": sandbox.path(cwd), "tool_name": "Bash", "tool_input": {"command": command}})).decision()
    };
    assert_eq!(from(&sandbox, "a", "src/deep", "stop"), "deny");
    assert_eq!(
        [from(&sandbox, "a", "~/other", "stop"), from(&sandbox, "a", "~/other", "other")],
        ["deny", ""]
    );
    let project = sandbox.project.to_str().unwrap().to_owned();
    assert_eq!(
        from(&sandbox.with_env("CLAUDE_PROJECT_DIR", &project), "b", "~/other", "stop"),
        "deny"
    );
}

#[test]
fn rules_above_the_repository_do_not_apply() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.hookrules/a.yaml", STOP);
    assert_eq!(sandbox.bash("stop").stdout, "");
}

#[test]
fn with_two_registrations_one_process_answers() {
    let sandbox = Sandbox::with_rules(STOP);
    let answers = |session: &str, flag: &str| {
        let mut fields = bash("stop");
        fields["session_id"] = session.into();
        sandbox.hook_with(&[flag], fields).decision() == "deny"
    };
    assert!(answers("only the user's", "--user"));
    assert_eq!(sandbox.run(&["init"]).code, 0);
    assert_eq!(
        [
            answers("a", "--trusted"),
            answers("a", "--user"),
            answers("a", "--user"),
            answers("a", "--trusted")
        ],
        [true, false, false, true]
    );
    assert_eq!([answers("b", "--user"), answers("b", "--trusted")], [true, false]);
    // Settings that the client never loaded do not switch the user's guard off.
    assert!(answers("c", "--user") && answers("c", "--user"));
}
