//! Claude Code, and the other programs that load its settings.

use super::Answer;
use crate::engine::{Event, Verdict};
use crate::source::Decision;
use crate::source::events::PRE_TOOL_USE;
use serde_json::json;

pub fn translate(event: &mut Event) {
    // Cursor has other answers, and blocks on one that it does not understand.
    if event.payload.contains_key("cursor_version") {
        event.payload.insert("hook_event_name".into(), "".into());
    // A payload that is typed by hand often leaves the event out.
    } else if event.name().is_empty()
        && !event.tool().is_empty()
        && !event.payload.contains_key("tool_response")
    {
        event.payload.insert("hook_event_name".into(), PRE_TOOL_USE.into());
    }
}

pub fn answer(event: &Event, verdict: &Verdict, answer: &mut Answer) {
    let name = event.name();
    match (name, verdict.decision) {
        (_, None) => {}
        (PRE_TOOL_USE, Some(decision)) => {
            answer.set_specific(
                name,
                "permissionDecision",
                if decision == Decision::Deny { "deny" } else { "ask" },
            );
            answer.set_specific(name, "permissionDecisionReason", &*verdict.reason);
        }
        ("PermissionRequest", _) => answer.set_specific(
            name,
            "decision",
            json!({"behavior": "deny", "message": verdict.reason}),
        ),
        (
            "PostToolUse" | "PostToolUseFailure" | "UserPromptSubmit" | "Stop" | "SubagentStop",
            _,
        ) => answer.stop("block", &verdict.reason),
        // Only a hook program can object here. Its exit status means what it would have meant.
        _ => answer.error = Some(verdict.reason.clone()),
    }
    if let Some(input) = &verdict.input {
        answer.set_specific(name, "updatedInput", input.clone());
    }
    answer.advise(name, &verdict.advice);
}
