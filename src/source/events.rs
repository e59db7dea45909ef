//! The events and payload fields that rules can name. The names are Claude Code's.

pub const PRE_TOOL_USE: &str = "PreToolUse";

/// What an event has and allows.
pub struct EventKind {
    pub name: &'static str,
    /// Its own payload fields. A hook's `matcher` looks at the first, if `matched` is set.
    pub fields: &'static [&'static str],
    pub matched: bool,
    pub blocks: bool,
    pub advises: bool,
}

/// The fields that any event may have.
pub const COMMON_FIELDS: &[&str] = &[
    "session_id",
    "transcript_path",
    "cwd",
    "hook_event_name",
    "prompt_id",
    "turn_id",
    "permission_mode",
    "model",
    "effort",
    "context_window",
    "agent_id",
    "agent_type",
];

const fn kind(
    name: &'static str,
    fields: &'static [&'static str],
    [matched, blocks, advises]: [bool; 3],
) -> EventKind {
    EventKind { name, fields, matched, blocks, advises }
}

/// The events whose payloads and answers are known.
#[rustfmt::skip]
pub const KINDS: &[EventKind] = &[
    kind(PRE_TOOL_USE, &["tool_name", "tool_input", "tool_use_id", "mcp_server"], [true, true, true]),
    kind("PostToolUse", &["tool_name", "tool_input", "tool_use_id", "mcp_server", "tool_response", "duration_ms"], [true, true, true]),
    kind("PostToolUseFailure", &["tool_name", "tool_input", "tool_use_id", "mcp_server", "error", "is_interrupt", "duration_ms"], [true, true, true]),
    kind("PermissionRequest", &["tool_name", "tool_input", "permission_suggestions"], [true, true, false]),
    kind("PermissionDenied", &["tool_name", "tool_input"], [true, false, false]),
    kind("PostToolBatch", &["tool_calls"], [false, false, true]),
    kind("UserPromptSubmit", &["prompt"], [false, true, true]),
    kind("SessionStart", &["source"], [true, false, true]),
    kind("SessionEnd", &["reason"], [true, false, false]),
    kind("SubagentStart", &["agent_type"], [true, false, true]),
    kind("Stop", &["stop_hook_active", "last_assistant_message", "background_tasks", "session_crons"], [false, true, true]),
    kind("SubagentStop", &["agent_type", "stop_hook_active", "last_assistant_message", "background_tasks", "session_crons", "agent_transcript_path"], [true, true, true]),
    kind("PreCompact", &["trigger", "custom_instructions"], [true, false, false]),
    kind("PostCompact", &["trigger"], [true, false, false]),
    kind("Notification", &["notification_type", "message", "title"], [true, false, false]),
    kind("Setup", &["trigger"], [true, false, false]),
    kind("ConfigChange", &["source", "file_path"], [true, false, false]),
];

/// Further events, on which rules can observe and hooks can run.
const OTHERS: &[&str] = &[
    "UserPromptExpansion",
    "StopFailure",
    "Interrupt",
    "PreModelSwitch",
    "PostModelSwitch",
    "TeammateIdle",
    "TaskCreated",
    "TaskCompleted",
    "Elicitation",
    "ElicitationResult",
    "WorktreeCreate",
    "WorktreeRemove",
    "InstructionsLoaded",
    "CwdChanged",
    "FileChanged",
    "DirectoryAdded",
    "MessageDisplay",
    "PreSkillShellCommand",
];

pub fn find(name: &str) -> Option<&'static EventKind> {
    KINDS.iter().find(|kind| kind.name == name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|kind| kind.name).chain(OTHERS.iter().copied())
}

/// Whether the event is about a tool call.
pub fn has_tool(name: &str) -> bool {
    find(name).is_some_and(|kind| kind.fields.contains(&"tool_name"))
}

/// The top-level fields of all known events.
pub fn all_fields() -> impl Iterator<Item = &'static str> {
    KINDS.iter().flat_map(|kind| kind.fields).chain(COMMON_FIELDS).copied()
}
