//! One thing that happened in a client, in Claude Code's names.

use crate::shell::Touch;
use crate::source::events::PRE_TOOL_USE;
use serde_json::{Map, Value};
use std::sync::LazyLock;

pub type Input = Map<String, Value>;

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub payload: Map<String, Value>,
    /// Milliseconds since 1970.
    pub now: u64,
    /// The files of a patch, which the tool's input does not show as fields.
    pub patch: Vec<FileChange<String>>,
    /// Further names that the tool answers to.
    pub tool_aliases: &'static [&'static str],
    /// The input fields that a rewrite can change, if the client lacks some.
    pub writable: Option<&'static [&'static str]>,
    /// The client cannot put a question to the user.
    pub cannot_ask: bool,
    /// Advice from earlier events that the client could not deliver then.
    pub carried: Vec<String>,
}

/// What a file tool does to one file.
#[derive(Clone, Debug, PartialEq)]
pub struct FileChange<Text> {
    pub touch: Touch,
    pub path: Text,
    pub removed: Text,
    pub added: Text,
}

/// Clients send a dozen fields, and comparing those is quicker than hashing one.
fn get<'a>(fields: &'a Input, field: &str) -> Option<&'a Value> {
    if fields.len() > 16 {
        return fields.get(field);
    }
    fields.iter().find(|(name, _)| *name == field).map(|(_, value)| value)
}

impl Event {
    pub fn new(payload: Map<String, Value>, now: u64) -> Event {
        Event { payload, now, ..Event::default() }
    }

    /// A text field of the payload. One that is absent is empty.
    pub fn text(&self, field: &str) -> &str {
        get(&self.payload, field).and_then(Value::as_str).unwrap_or("")
    }

    pub fn name(&self) -> &str {
        self.text("hook_event_name")
    }

    pub fn tool(&self) -> &str {
        self.text("tool_name")
    }

    pub fn input(&self) -> &Input {
        static NONE: LazyLock<Input> = LazyLock::new(Map::new);
        get(&self.payload, "tool_input").and_then(Value::as_object).unwrap_or_else(|| &NONE)
    }

    pub fn is_before_tool(&self) -> bool {
        self.name() == PRE_TOOL_USE
    }

    /// Whether the agent is stopping again after a hook made it go on.
    pub fn is_repeated_stop(&self) -> bool {
        get(&self.payload, "stop_hook_active") == Some(&Value::Bool(true))
    }

    pub(super) fn tool_names(&self) -> impl Iterator<Item = &str> {
        [self.tool()]
            .into_iter()
            .filter(|name| !name.is_empty())
            .chain(self.tool_aliases.iter().map(|name| &**name))
    }

    /// The shell command in `input`, if this is a shell call.
    pub fn command<'a>(&self, input: &'a Input) -> Option<&'a str> {
        get(input, "command")?.as_str().filter(|_| self.tool() == "Bash")
    }

    pub(super) fn prompt(&self) -> Option<&str> {
        get(&self.payload, "prompt")?.as_str()
    }

    /// The files that the tool touches when it is given `input`.
    pub fn files<'a>(&'a self, input: &'a Input) -> Vec<FileChange<&'a str>> {
        let text =
            |from: &'a Input, field: &str| get(from, field).and_then(Value::as_str).unwrap_or("");
        let file = |touch, field: &str, removed, added| FileChange {
            touch,
            path: text(input, field),
            removed,
            added,
        };
        let edit = |edit: &'a Input| {
            file(Touch::Writes, "file_path", text(edit, "old_string"), text(edit, "new_string"))
        };
        let mut files = match self.tool() {
            "Read" => vec![file(Touch::Reads, "file_path", "", "")],
            "Grep" => vec![file(Touch::Reads, "path", "", "")],
            "Write" => vec![file(Touch::Writes, "file_path", "", text(input, "content"))],
            "NotebookEdit" => {
                vec![file(Touch::Writes, "notebook_path", "", text(input, "new_source"))]
            }
            "Edit" => vec![edit(input)],
            "MultiEdit" => input
                .get("edits")
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .filter_map(Value::as_object)
                .map(edit)
                .collect(),
            _ => self
                .patch
                .iter()
                .map(|p| FileChange {
                    touch: p.touch,
                    path: &*p.path,
                    removed: &*p.removed,
                    added: &*p.added,
                })
                .collect(),
        };
        files.retain(|file| !file.path.is_empty());
        files
    }

    /// The command, file or prompt that the event is about.
    pub fn subject(&self) -> &str {
        let file = || self.files(self.input()).first().map(|file| file.path);
        self.command(self.input()).or_else(file).unwrap_or_else(|| self.text("prompt"))
    }
}
