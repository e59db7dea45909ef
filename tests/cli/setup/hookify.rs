//! `import hookify`.

use super::{SETTINGS, unwrapped};
use crate::assert_has;
use crate::support::{Sandbox, bash, fixture};
use serde_json::{Value, json};

const NAMES: [&str; 8] =
    ["console", "deploy", "everywhere", "lookahead", "marker", "off", "stop", "transcript"];
const OUTPUT: &str = ".hookrules/imported/hookify.yaml";

fn project(saved_as: impl Fn(String) -> String) -> Sandbox {
    let sandbox = Sandbox::with_rules("");
    for file in NAMES.map(|name| format!("hookify.{name}.local.md")) {
        let text = fixture(&format!("import/hookify/{file}")).replace("\r\n", "\n");
        sandbox.write(&format!(".claude/{file}"), &saved_as(text));
    }
    sandbox
}

fn with_front_matter(front: &str) -> Sandbox {
    let sandbox = Sandbox::with_rules("");
    sandbox.write(".claude/hookify.a.local.md", &format!("---\n{front}\n---\nStop."));
    sandbox
}

fn tool(name: &str, input: Value) -> Value {
    json!({"tool_name": name, "tool_input": input})
}

#[test]
fn converted_rules_behave_like_the_originals() {
    let sandbox = project(|text| text);
    assert_has!(
        sandbox.said("import hookify"),
        "hookify.lookahead.local.md:4 the regex",
        "hookify.transcript.local.md:6 rules cannot search the transcript",
        "its id is `Deploy-checklist`",
    );
    sandbox.passes_check();
    sandbox.expect(0, "doctor");
    let edit = |path: &str, new: &str| {
        tool("Edit", json!({"file_path": path, "old_string": "console.log(1)", "new_string": new}))
    };
    let prompt = |text: &str| json!({"hook_event_name": "UserPromptSubmit", "prompt": text});
    for (call, answer) in [
        (bash("cd x && TOUCH  marker: #1"), r"**No markers here.**\n\nWrite `{{name}}` instead."),
        (bash("touch marker"), ""),
        (bash("ls"), ""),
        (edit("/p/a.ts", "Console.log(2)"), r#""additionalContext":"Use the logger.""#),
        (
            tool("Write", json!({"file_path": "/p/a.ts", "content": "console.log(2)"})),
            "Use the logger.",
        ),
        (
            tool(
                "MultiEdit",
                json!({"file_path": "/p/a.ts", "edits": [{"new_string": "console.log(2)"}]}),
            ),
            "Use the logger.",
        ),
        (edit("/p/a.ts", "log(2)"), ""),
        (edit("/p/a.TS", "console.log(2)"), ""),
        (edit("/p/a_ts", "console.log(2)"), ""),
        (edit("/p/scripts/a.ts", "console.log(2)"), ""),
        (prompt("deploy it"), "Run the tests first."),
        (prompt("Deploy it"), ""),
        (prompt("Blue Heron"), r#""decision":"block""#),
        (bash("echo blueheron"), r#""permissionDecision":"deny""#),
        (edit("/p/a.md", "blue heron"), "not public"),
        (json!({"hook_event_name": "Stop"}), "Did the tests pass?"),
    ] {
        let output = sandbox.hook(call.clone()).stdout;
        assert!(
            output.contains(answer) && output.is_empty() == answer.is_empty(),
            "{call}: {output}"
        );
    }
    let before = [sandbox.read(OUTPUT), sandbox.read(SETTINGS)];
    assert_has!(sandbox.said("import hookify"), "imported before");
    assert_eq!([sandbox.read(OUTPUT), sandbox.read(SETTINGS)], before);
}

#[test]
fn files_as_editors_save_them_convert_the_same() {
    let convert = |saved_as: fn(String) -> String| {
        let sandbox = project(saved_as);
        sandbox.expect(0, "import hookify");
        sandbox.read(OUTPUT)
    };
    let clean = convert(|text| text);
    assert_eq!(convert(|text| format!("\u{feff}\r\n{}", text.replace('\n', "\r\n"))), clean);
    assert_eq!(
        convert(|text| text
            .replace("\n    ", "\n\t\t")
            .replace("\n  -", "\n\t-")
            .replace("---\n", "--- \n")),
        clean
    );
}

#[test]
fn patterns_are_read_as_their_authors_meant_them() {
    for (front, call) in [
        (r#"pattern: "a\\.b""#, bash("a.b")),
        (r#"pattern: "\ba\.b""#, bash("x a.b")),
        ("pattern: 'it''s' # why", bash("it's")),
        ("pattern: [a-c]+z|{x}", bash("{x}")),
        ("name: Note: no\npattern: 777", bash("chmod 777")),
        ("pattern: |\n  one", bash("one")),
        ("conditions: {field: command, operator: equals, pattern: a+b}", bash("a+b")),
        (
            "conditions:\n- {field: command, pattern: a}\n- {field: command, pattern: c}",
            bash("c a"),
        ),
        (
            "conditions:\n- field: file_path\n  pattern: \\.env$",
            tool("Read", json!({"file_path": "/p/.env"})),
        ),
        (
            "tool_matcher: WebFetch\nconditions:\n- field: url\n  operator: starts_with\n  pattern: http:",
            tool("WebFetch", json!({"url": "http://x"})),
        ),
    ] {
        let sandbox = with_front_matter(&format!("action: block\n{front}"));
        sandbox.expect(0, "import hookify");
        sandbox.passes_check();
        assert_eq!(sandbox.hook(call).decision(), "deny", "{front}");
        assert_eq!(sandbox.bash("axb").stdout, "", "{front}");
    }
}

#[test]
fn what_cannot_be_carried_over_is_named_with_its_line() {
    for (front, reason) in [
        ("name: a\nevent: shell\npattern: x", "md:3 unknown event `shell`"),
        ("action: deny\npattern: x", "md:2 unknown action `deny`"),
        ("enabled: maybe\npattern: x", "md:2 `enabled` is true or false"),
        ("name: a", "no `pattern` or `conditions`"),
        (
            "conditions:\n- field: command\n  operator: contain\n  pattern: x",
            "md:4 unknown operator `contain`; did you mean `contains`?",
        ),
        (
            "event: bash\nconditions:\n- field: file_path\n  pattern: x",
            "md:4 no call of the event `bash` has `file_path`",
        ),
        ("name: a\npattern: (a)\\1", "md:3 the regex `(a)\\1` cannot be used: backreferences"),
        (&format!("pattern: x\n---\n{}", "word ".repeat(900)), "the budget is 800"),
    ] {
        let sandbox = with_front_matter(front);
        assert_has!(unwrapped(&sandbox.expect(1, "import hookify").stdout), reason);
        assert!(!sandbox.path(OUTPUT).exists() && !sandbox.path(SETTINGS).exists());
    }
    assert_has!(Sandbox::new().refused(1, "import hookify"), "there is no .claude/hookify");
}

#[test]
fn ids_that_are_taken_get_a_number() {
    let sandbox = with_front_matter("name: a\npattern: x");
    sandbox.write(
        ".hookrules/rules.yaml",
        "rules: [{id: a, phase: block, matcher: {command: y}, message: m}]",
    );
    assert_has!(sandbox.said("import hookify"), "its id is `a-2`");
    sandbox.expect(0, "check");
}
