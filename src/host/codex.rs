//! Codex CLI. It discards a whole answer that has one key out of place, and then runs the tool.

use super::{Answer, both};
use crate::base::path;
use crate::engine::{Event, FileChange, Verdict};
use crate::shell::Touch;
use crate::source::events::PRE_TOOL_USE;
use serde_json::{Value, json};

pub const EVENTS: &[&str] = &[
    PRE_TOOL_USE,
    "PostToolUse",
    "UserPromptSubmit",
    "SessionStart",
    "SessionEnd",
    "Stop",
    "PermissionRequest",
    "PreCompact",
    "PostCompact",
    "SubagentStart",
    "SubagentStop",
    "Interrupt",
];

pub fn translate(event: &mut Event) {
    if event.tool() == "apply_patch" {
        event.patch = files_of(event.input().get("command").and_then(Value::as_str).unwrap_or(""));
        event.tool_aliases = &["Edit", "Write"];
        let first = event.patch.first().map(|file| path::join(event.text("cwd"), &file.path));
        if let Some((first, Value::Object(input))) = first.zip(event.payload.get_mut("tool_input"))
        {
            input.insert("file_path".into(), first.into());
        }
    }
    if let Some((dir, script)) = event.command(event.input()).and_then(patch_script) {
        let mut files = files_of(script);
        files.iter_mut().for_each(|file| file.path = path::join(dir, &file.path));
        event.patch = files;
    }
    if let Some(response) =
        event.payload.get_mut("tool_response").filter(|response| response.is_string())
    {
        *response = json!({"stdout": response.take()});
    }
}

/// Codex also takes a patch as the shell command `[cd DIR &&] apply_patch <<EOF`.
fn patch_script(command: &str) -> Option<(&str, &str)> {
    let moved = command.trim_start().strip_prefix("cd ").and_then(|rest| rest.split_once("&&"));
    let (dir, rest) = moved.unwrap_or((".", command));
    let script = ["apply_patch", "applypatch"]
        .iter()
        .find_map(|name| rest.trim_start().strip_prefix(name))?;
    Some((dir.trim().trim_matches(['"', '\'']), script))
}

/// The files that a patch adds, changes, moves and deletes.
fn files_of(patch: &str) -> Vec<FileChange<String>> {
    let mut files: Vec<FileChange<String>> = Vec::new();
    let file = |touch, path: &str| FileChange {
        touch,
        path: path.trim().into(),
        removed: String::new(),
        added: String::new(),
    };
    for line in patch.lines() {
        match (
            line.trim_start().strip_prefix("*** ").and_then(|header| header.split_once(':')),
            files.last_mut(),
        ) {
            (Some(("Add File" | "Update File", path)), _) => files.push(file(Touch::Writes, path)),
            (Some(("Delete File", path)), _) => files.push(file(Touch::Deletes, path)),
            (Some(("Move to", path)), _) => files.push(file(Touch::Writes, path)),
            (_, Some(last)) => match line.split_at_checked(1) {
                Some(("+", text)) => last.added.extend([text, "\n"]),
                Some(("-", text)) => last.removed.extend([text, "\n"]),
                _ => {}
            },
            _ => {}
        }
    }
    files
}

pub fn answer(event: &Event, verdict: &Verdict, answer: &mut Answer) {
    match (event.name(), &verdict.input) {
        // Codex takes a rewrite only with `allow`, which skips none of its approvals.
        (name @ PRE_TOOL_USE, Some(input)) if verdict.decision.is_none() => {
            answer.set_specific(name, "permissionDecision", "allow");
            answer.set_specific(name, "updatedInput", input.clone());
            answer.advise(name, &verdict.advice);
        }
        // A block here would take the place of the tool's output.
        (name @ "PostToolUse", _) => answer.advise(name, both(verdict)),
        ("Stop" | "SubagentStop", _) => answer.stop("block", both(verdict)),
        _ => super::claude::answer(event, verdict, answer),
    }
}
