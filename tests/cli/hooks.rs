//! Existing hook programs, and `fails`.
#![cfg(unix)]

use crate::assert_has;
use crate::support::{Sandbox, bash};
use serde_json::{Value, json};
use std::time::Duration;

/// A group that runs a shell command, with further keys.
fn group(id: &str, command: &str, mut keys: Value) -> Value {
    let program = keys.as_object_mut().unwrap().remove("program").unwrap_or(json!({}));
    keys["id"] = id.into();
    keys["hooks"] = json!([{"type": "command", "command": command}]);
    keys["hooks"][0].as_object_mut().unwrap().extend(program.as_object().unwrap().clone());
    keys
}

fn answer(specific: Value) -> String {
    format!("echo '{}'", json!({"hookSpecificOutput": specific}))
}

fn with_hooks(groups: &[Value]) -> Sandbox {
    let sandbox = Sandbox::trusted("");
    sandbox.write(".hookrules/hooks.json", &json!({"hooks": {"PreToolUse": groups}}).to_string());
    sandbox
}

fn outcomes(sandbox: &Sandbox) -> Vec<String> {
    let steps =
        sandbox.audit().into_iter().flat_map(|entry| entry["steps"].as_array().unwrap().clone());
    steps
        .map(|step| {
            format!("{} {}", step["rule"].as_str().unwrap(), step["outcome"].as_str().unwrap())
        })
        .collect()
}

/// Waits for something that a detached process does.
fn eventually(what: &str, holds: impl Fn() -> bool) {
    assert!(
        (0..3000).any(|_| holds() || (std::thread::sleep(Duration::from_millis(20)), false).1),
        "never happened: {what}"
    );
}

#[test]
fn gates_run_by_priority_among_the_rules_and_a_denial_ends_it() {
    let sandbox = with_hooks(&[
        group("late", "touch late", json!({"priority": 20, "canBlock": true})),
        group(
            "gate",
            "touch gate; grep -q bad || exit 0; echo Not that. >&2; exit 2",
            json!({"priority": 10, "canBlock": true}),
        ),
    ]);
    sandbox.write(
        ".hookrules/rules.yaml",
        "rules: [{id: first, phase: block, priority: 10, matcher: {command: worse}, message: No.}]",
    );
    let ran = || ["gate", "late"].map(|name| sandbox.path(name).exists());
    assert_eq!((sandbox.bash("worse").decision(), ran()), ("deny".into(), [false, false]));
    assert_eq!(
        (sandbox.bash("bad").reason(), ran()),
        ("The hook `gate` blocked this: Not that.".into(), [true, false])
    );
    assert_eq!((sandbox.bash("fine").stdout, ran()), (String::new(), [true, true]));
}

#[test]
fn equal_priorities_run_at_once_and_merge_in_declared_order() {
    let say = |text: &str| answer(json!({"additionalContext": text}));
    let sandbox = with_hooks(&[
        group("a", &format!("until [ -e b-ended ]; do sleep 0.01; done; {}", say("A")), json!({})),
        group("b", &format!("{}; touch b-ended", say("B")), json!({})),
    ]);
    assert_eq!(sandbox.bash("ls").advice(), "A\n\n---\n\nB");
}

#[test]
fn rewrites_chain_and_the_result_is_checked_again() {
    let rewrite = |from: &str, to: &str| {
        format!(
            "grep -q '\"{from}\"' && {}; true",
            answer(json!({"permissionDecision": "allow", "updatedInput": {"command": to}}))
        )
    };
    let sandbox = with_hooks(&[
        group("one", &rewrite("a", "b"), json!({"priority": 1, "canBlock": true})),
        group(
            "two",
            &rewrite("b", "c"),
            json!({"priority": 2, "canBlock": true, "when": {"command": "b"}}),
        ),
    ]);
    let run = sandbox.tool("Bash", json!({"command": "a", "timeout": 5}));
    assert_eq!(
        (run.input(), run.decision()),
        (json!({"command": "c", "timeout": 5}), String::new())
    );
    assert_has!(run.advice(), "changed the command to: c");
    sandbox.write(
        ".hookrules/rules.yaml",
        "rules: [{id: no-c, phase: block, priority: 0, matcher: {command: c}, message: No.}]",
    );
    assert_has!(sandbox.bash("a").reason(), "`no-c`");
}

#[test]
fn without_can_block_an_objection_becomes_advice() {
    let sandbox = with_hooks(&[
        group(
            "denies",
            &answer(json!({"permissionDecision": "deny", "permissionDecisionReason": "One."})),
            json!({}),
        ),
        group("exits", "echo Two. >&2; exit 2", json!({})),
        group("halts", r#"echo '{"continue": false, "stopReason": "Three."}'"#, json!({})),
        group("rewrites", &answer(json!({"updatedInput": {"command": "other"}})), json!({})),
        group("approves", r#"echo '{"decision": "approve"}'"#, json!({"canBlock": true})),
    ]);
    let run = sandbox.bash("ls");
    assert_eq!(
        run.json()["hookSpecificOutput"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["hookEventName", "additionalContext"]
    );
    assert_has!(run.advice(), "One.", "Two.", "Three.");
    assert_eq!(
        outcomes(&sandbox),
        [
            "denies refused",
            "exits refused",
            "halts refused",
            "rewrites refused",
            "approves refused"
        ]
    );
}

#[test]
fn what_a_hook_says_is_capped() {
    let long = "word ".repeat(1500);
    let output = json!({"systemMessage": long, "hookSpecificOutput": {"permissionDecision": "ask", "permissionDecisionReason": long, "additionalContext": long}});
    let sandbox =
        with_hooks(&[group("wordy", &format!("echo '{output}'"), json!({"canBlock": true}))]);
    let run = sandbox.bash("a; b");
    assert!(
        (1900..=2000).contains(&run.reason().chars().count())
            && run.notice().chars().count() == 2000
    );
    assert_eq!((run.decision(), run.advice()), ("ask".into(), String::new()));
    assert_eq!(outcomes(&sandbox), ["wordy asked", "wordy skipped"]);
}

#[test]
fn a_broken_hook_is_reported_and_spoils_nothing() {
    let broken = [
        ("sleep 600 & echo $! > child; wait", "timeout"),
        ("kill -9 $$", "signal"),
        ("yes", "more than 1 MiB"),
        ("echo {not json", "not json"),
        ("./missing", "127"),
    ];
    for (command, cause) in broken {
        let program =
            json!({"timeout": if cause == "timeout" { 2 } else { 60 }, "onFailure": "block"});
        let fine = group("fine", &answer(json!({"additionalContext": "Fine."})), json!({}));
        let sandbox = with_hooks(&[group("broken", command, json!({"program": program})), fine]);
        let run = sandbox.bash("ls");
        assert_eq!((run.decision(), run.advice()), (String::new(), "Fine.".into()), "{command}");
        assert_has!(run.notice(), "`broken`", cause);
        if sandbox.path("child").exists() {
            let state = || {
                sandbox
                    .command("ps")
                    .args(["-o", "stat=", "-p", sandbox.read("child").trim()])
                    .output()
                    .unwrap()
                    .stdout
            };
            eventually("the child is killed", || {
                state().first().is_none_or(|state| *state == b'Z')
            });
        }
        let strict =
            with_hooks(&[group("broken", command, json!({"program": program, "canBlock": true}))]);
        assert_eq!(strict.bash("ls").decision(), "deny", "{command}");
    }
}

#[test]
fn a_hook_gets_what_the_client_would_give_it() {
    let script = r#"cat > payload; printf '%s\n' "$CLAUDE_PROJECT_DIR" "$CLAUDE_PLUGIN_ROOT" "$1" "$2" > seen"#;
    let args = json!({"args": ["-c", script, "sh", "${CLAUDE_PLUGIN_ROOT}/x y", "$HOME"]});
    let sandbox = with_hooks(&[
        group("exec", "sh", json!({"matcher": "Edit, Bash", "program": args})),
        group("regex", "touch regex", json!({"matcher": "as."})),
        group("exact", "touch exact", json!({"matcher": "Bas"})),
        group("when", "touch when", json!({"when": {"command": "git commit"}})),
        group("if", "touch if", json!({"program": {"if": "Bash(git push *)"}})),
    ]);
    let fields = bash("echo git commit; /bin/git push");
    sandbox.hook(fields.clone());
    assert_eq!(sandbox.read("payload"), sandbox.payload(fields).to_string());
    let project = sandbox.project.display();
    assert_eq!(
        sandbox.read("seen"),
        format!("{project}\n{project}/.hookrules\n{project}/.hookrules/x y\n$HOME\n")
    );
    assert_eq!(
        ["regex", "exact", "when", "if"].map(|name| sandbox.path(name).exists()),
        [true, false, false, true]
    );
}

#[test]
fn hooks_on_other_events_answer_in_those_formats() {
    let sandbox = Sandbox::trusted(
        "hooks:
  SessionStart: [{matcher: startup, hooks: [{command: echo Plain text.}]}]
  Stop: [{canBlock: true, hooks: [{command: echo Go on. >&2; exit 2}]}]
  TaskCompleted: [{canBlock: true, hooks: [{command: echo Not done. >&2; exit 2}]}]",
    );
    assert_eq!(
        sandbox.hook(json!({"hook_event_name": "SessionStart", "source": "startup"})).advice(),
        "Plain text."
    );
    assert_eq!(
        sandbox.hook(json!({"hook_event_name": "SessionStart", "source": "resume"})).stdout,
        ""
    );
    assert_eq!(sandbox.hook(json!({"hook_event_name": "Stop"})).json()["decision"], "block");
    let run = sandbox
        .feed(&["hook"], sandbox.payload(json!({"hook_event_name": "TaskCompleted"})).to_string());
    assert!(run.code == 2 && run.stderr.contains("Not done."), "{run:?}");
}

#[test]
fn a_side_effect_gets_the_whole_payload_and_is_never_waited_for() {
    let effect = |id, command, timeout| {
        group(id, command, json!({"sideEffectOnly": true, "program": {"timeout": timeout}}))
    };
    let sandbox = with_hooks(&[
        effect(
            "slow",
            "until [ -e go ]; do sleep 0.02; done; cat > payload; echo noise; exit 2",
            60.0,
        ),
        effect("hangs", "sleep 600", 0.2),
    ]);
    let fields = json!({"tool_name": "Write", "tool_input": {"content": "x".repeat(3 << 20)}});
    // This returns only once every process has closed the hook's output.
    assert_eq!(sandbox.hook(fields.clone()).stdout, "");
    sandbox.write("go", "");
    eventually("both are logged", || outcomes(&sandbox).len() == 2);
    assert_eq!(sandbox.read("payload"), sandbox.payload(fields).to_string());
    assert_has!(Value::from(sandbox.audit()).to_string(), "exit status: 2", "timeout of 200ms");
}

#[test]
fn side_effects_cannot_pile_up() {
    let effects: Vec<Value> = (0..70)
        .map(|n| {
            group(
                &format!("e{n}"),
                &format!("until [ -e go ]; do sleep 0.5; done # {n}"),
                json!({"sideEffectOnly": true}),
            )
        })
        .collect();
    let sandbox = with_hooks(&effects);
    sandbox.bash("ls");
    eventually("the surplus is refused", || outcomes(&sandbox).len() == 6);
    sandbox.write("go", "");
    eventually("the others end", || {
        outcomes(&sandbox).iter().filter(|outcome| outcome.ends_with("passed")).count() == 64
    });
}

#[test]
fn hookrules_never_dispatches_itself() {
    let sandbox =
        with_hooks(&[group("again", "echo >> count; hookrules hook", json!({"canBlock": true}))]);
    assert_eq!((sandbox.bash("ls").stdout, sandbox.read("count")), (String::new(), "\n".into()));
}

#[test]
fn fails_passes_values_as_arguments_and_runs_once() {
    let sandbox = Sandbox::trusted(
        r#"rules:
- {id: slow, phase: modify, matcher: {command: tee}, default: {timeout: 1}}
- id: lint
  phase: block
  decision: ask
  matcher: {writes: "*.py", fails: [sh, -c, 'echo >> count; echo "bad: $1"; test "$1" = ok.py', sh, "{{path}}"]}
  message: "{{output}}"
- {id: hangs, phase: block, matcher: {command: hang, fails: {run: [sleep, 600], timeout: 0.2}}, message: No.}"#,
    );
    assert_eq!(
        (sandbox.bash("tee ok.py").decision(), sandbox.read("count")),
        (String::new(), "\n".into())
    );
    assert_has!(
        sandbox.tool("Write", json!({"file_path": "-$(touch made);.py"})).reason(),
        "bad: ./-$(touch made);.py"
    );
    assert!(!sandbox.path("made").exists());
    let run = sandbox.bash("hang");
    assert!(run.decision() == "ask" && run.notice().contains("timeout"), "{run:?}");
}

#[test]
fn plain_text_from_a_hook_blocks_nothing_and_is_reported_once() {
    let keys = json!({"program": {"onFailure": "block"}, "canBlock": true});
    let sandbox = with_hooks(&[group("chatty", "echo checking", keys)]);
    let first = sandbox.bash("ls");
    assert_has!(first.notice(), "`chatty`", "checking");
    assert_eq!((first.decision(), sandbox.bash("ls").stdout), (String::new(), String::new()));
    assert_eq!(sandbox.audit()[1]["steps"][0]["outcome"], "failed");
}

#[test]
fn fails_gets_each_file_and_each_operand() {
    let sandbox = Sandbox::trusted(
        r#"rules:
- {id: files, phase: block, matcher: {writes: "*.py", fails: [grep, -q, ok, "{{path}}"]}, message: "Bad {{path}}."}
- {id: args, phase: block, matcher: {command: lint, args: "*.py", fails: [ls, "{{args}}"]}, message: "{{output}}"}"#,
    );
    sandbox.write("a b.py", "ok");
    sandbox.write("c.py", "bad");
    assert_has!(sandbox.bash("touch 'a b.py' c.py").reason(), "Bad c.py.");
    assert_eq!(sandbox.bash("lint 'a b.py' other c.py").decision(), "");
    assert_has!(sandbox.bash("lint c.py gone.py").reason(), "gone.py");
}
