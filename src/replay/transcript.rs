//! The lines of a Claude Code transcript, back to the events that its hooks were given.
//!
//! A line is scanned once, into slices of itself. Only what goes into an event is built.

use super::MAX_WAITING;
use crate::host;
use crate::source::events::PRE_TOOL_USE;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Deref;

/// The events that a transcript holds.
pub const EVENTS: [&str; 10] = [
    PRE_TOOL_USE,
    "PostToolUse",
    "PostToolUseFailure",
    "UserPromptSubmit",
    "SessionStart",
    "SessionEnd",
    "SubagentStart",
    "Stop",
    "SubagentStop",
    "PostCompact",
];
/// How the client starts the lines that it writes in the user's name.
const NO_PROMPT: [&str; 4] = ["<command-", "<local-command-", "<bash-", "[Request interrupted"];

/// A JSON string. It is copied only if it has escapes.
#[derive(Deserialize)]
pub struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Line<'a> {
    #[serde(rename = "type")]
    pub kind: Option<Text<'a>>,
    pub timestamp: Option<Text<'a>>,
    pub git_branch: Option<Text<'a>>,
    subtype: Option<Text<'a>>,
    cwd: Option<Text<'a>>,
    session_id: Option<Text<'a>>,
    agent_id: Option<Text<'a>>,
    attribution_agent: Option<Text<'a>>,
    permission_mode: Option<Text<'a>>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    message: Option<Message<'a>>,
    tool_use_result: Option<&'a RawValue>,
    tool_denial_kind: Option<&'a RawValue>,
    compact_metadata: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    content: Option<&'a RawValue>,
    model: Option<Text<'a>>,
    stop_reason: Option<Text<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: Option<Text<'a>>,
    #[serde(alias = "tool_use_id")]
    id: Option<Text<'a>>,
    name: Option<Text<'a>>,
    input: Option<&'a RawValue>,
    /// A text block's text, or what a tool gave the model.
    #[serde(alias = "text")]
    content: Option<&'a RawValue>,
    is_error: Option<bool>,
}

/// The value of valid JSON, also where JavaScript allows more than serde_json does.
fn value(raw: &RawValue) -> Option<Value> {
    let tamed = || host::parse(format!("{{\"\":{raw}}}").as_bytes()).ok()?.remove("");
    serde_json::from_str(raw.get()).ok().or_else(tamed)
}

/// A message's blocks. Plain text is one block.
fn blocks(content: &RawValue) -> Option<Vec<Block<'_>>> {
    if content.get().starts_with('"') {
        let kind = Some(Text("text".into()));
        return Some(vec![Block { kind, content: Some(content), ..Block::default() }]);
    }
    serde_json::from_str(content.get()).ok()
}

fn text_of(blocks: &[Block]) -> String {
    let texts = blocks.iter().filter(|block| block.kind.as_deref() == Some("text"));
    let texts = texts.filter_map(|block| Some(value(block.content?)?.as_str()?.to_owned()));
    texts.collect::<Vec<_>>().join("\n")
}

/// One file's state. Each field keeps its last value for the lines that lack it.
#[derive(Default)]
pub struct Transcript {
    pub session: String,
    pub cwd: String,
    pub agent_type: String,
    agent: String,
    model: String,
    permission_mode: String,
    /// The events that some rule listens for, beside calls.
    wanted: Vec<&'static str>,
    started: bool,
    /// Whether the agent has stopped since the last prompt.
    stopped: bool,
    /// The id, tool and input of the calls whose results are still to come.
    waiting: VecDeque<(String, String, Value)>,
    /// The payloads that the last line gave.
    pub payloads: Vec<Map<String, Value>>,
}

impl Transcript {
    pub fn new(wanted: &[&'static str]) -> Transcript {
        Transcript { wanted: wanted.into(), ..Transcript::default() }
    }

    /// Adds the events of `line` to `payloads`. `None` if it should hold some and is damaged.
    pub fn read(&mut self, line: &Line) -> Option<()> {
        match (line.kind.as_deref()?, line.subtype.as_deref()) {
            ("assistant", _) => self.note(line).assistant(line.message.as_ref()?),
            ("user", _) => self.note(line).user(line),
            ("system", Some("compact_boundary")) => self.note(line).compaction(line),
            _ => Some(()),
        }
    }

    /// A transcript does not say when its session ended, so its last line stands for that.
    pub fn end(&mut self) {
        if std::mem::take(&mut self.started) && self.agent.is_empty() && self.wants("SessionEnd") {
            self.emit("SessionEnd", [("reason", "other".into())]);
        }
    }

    fn note(&mut self, line: &Line) -> &mut Self {
        if line.is_sidechain == Some(false) {
            self.agent.clear();
        }
        let model = line.message.as_ref().and_then(|message| message.model.as_ref());
        for (kept, given) in [
            (&mut self.session, line.session_id.as_ref()),
            (&mut self.cwd, line.cwd.as_ref()),
            (&mut self.agent, line.agent_id.as_ref()),
            (&mut self.agent_type, line.attribution_agent.as_ref()),
            (&mut self.permission_mode, line.permission_mode.as_ref()),
            (&mut self.model, model),
        ] {
            given.inspect(|given| given.0.as_ref().clone_into(kept));
        }
        if !std::mem::replace(&mut self.started, true) {
            // A session's first event tells where it began, so it is never left out.
            let name = if self.agent.is_empty() { "SessionStart" } else { "SubagentStart" };
            self.emit(name, self.agent.is_empty().then(|| ("source", "startup".into())));
        }
        self
    }

    fn wants(&self, event: &str) -> bool {
        self.wanted.contains(&event)
    }

    fn wants_results(&self) -> bool {
        self.wants("PostToolUse") || self.wants("PostToolUseFailure")
    }

    fn emit(&mut self, event: &str, own: impl IntoIterator<Item = (&'static str, Value)>) {
        let common = [
            ("hook_event_name", event),
            ("session_id", &self.session),
            ("cwd", &self.cwd),
            ("agent_id", &self.agent),
            ("agent_type", &self.agent_type),
            ("permission_mode", &self.permission_mode),
            ("model", &self.model),
        ];
        let common = common.into_iter().filter(|(_, text)| !text.is_empty());
        let fields = common.map(|(name, text)| (name, text.into())).chain(own);
        let mut payload = Map::with_capacity(12);
        fields.for_each(|(name, value)| drop(payload.insert(name.into(), value)));
        self.payloads.push(payload);
    }

    fn assistant(&mut self, message: &Message) -> Option<()> {
        let blocks = blocks(message.content?)?;
        for call in blocks.iter().filter(|block| block.kind.as_deref() == Some("tool_use")) {
            let (id, tool) = (call.id.as_deref().unwrap_or(""), call.name.as_deref()?);
            let input = value(call.input?).filter(Value::is_object)?;
            if self.wants_results() {
                self.waiting.truncate(MAX_WAITING - 1);
                self.waiting.push_front((id.into(), tool.into(), input.clone()));
            }
            self.emit(PRE_TOOL_USE, call_fields(id.into(), tool.into(), input));
        }
        let stop = if self.agent.is_empty() { "Stop" } else { "SubagentStop" };
        // Each block of a message has a line of its own, and the text comes last.
        if message.stop_reason.as_deref() == Some("end_turn")
            && self.wants(stop)
            && let answer = text_of(&blocks)
            && !answer.is_empty()
        {
            let again = std::mem::replace(&mut self.stopped, true);
            self.emit(
                stop,
                [("stop_hook_active", again.into()), ("last_assistant_message", answer.into())],
            );
        }
        Some(())
    }

    fn user(&mut self, line: &Line) -> Option<()> {
        if self.wanted.is_empty() {
            return Some(());
        }
        let blocks = blocks(line.message.as_ref()?.content?)?;
        let is_result = |block: &&Block| block.kind.as_deref() == Some("tool_result");
        if blocks.iter().any(|block| is_result(&block)) {
            blocks.iter().filter(is_result).for_each(|result| self.result(result, line));
        } else if self.agent.is_empty()
            && ![line.is_meta, line.is_compact_summary].contains(&Some(true))
        {
            let prompt = text_of(&blocks);
            self.stopped = false;
            if self.wants("UserPromptSubmit")
                && !NO_PROMPT.iter().any(|start| prompt.starts_with(start))
            {
                self.emit("UserPromptSubmit", [("prompt", prompt.into())]);
            }
        }
        Some(())
    }

    fn result(&mut self, result: &Block, line: &Line) {
        let at = self.waiting.iter().position(|(id, ..)| Some(&**id) == result.id.as_deref());
        let Some((id, tool, input)) = at.and_then(|at| self.waiting.remove(at)) else { return };
        let text = || result.content.and_then(blocks).map(|all| text_of(&all)).unwrap_or_default();
        if result.is_error != Some(true) && self.wants("PostToolUse") {
            // A subagent's transcript has only what the model was shown.
            let response = line.tool_use_result.and_then(value).unwrap_or_else(|| match &*tool {
                "Bash" => json!({"stdout": text(), "stderr": ""}),
                _ => result.content.and_then(value).unwrap_or_default(),
            });
            let fields = call_fields(id, tool, input).into_iter();
            self.emit("PostToolUse", fields.chain([("tool_response", response)]));
        // A call that was refused, or that failed the client's own checks, never ran.
        } else if result.is_error == Some(true)
            && self.wants("PostToolUseFailure")
            && line.tool_denial_kind.is_none()
            && let error = text()
            && !error.starts_with("<tool_use_error>")
        {
            let fields = call_fields(id, tool, input).into_iter();
            self.emit("PostToolUseFailure", fields.chain([("error", error.into())]));
        }
    }

    /// This is never left out, since it lets advice be given again.
    fn compaction(&mut self, line: &Line) -> Option<()> {
        let trigger =
            line.compact_metadata.and_then(value).and_then(|it| it.get("trigger").cloned());
        self.emit("PostCompact", trigger.map(|trigger| ("trigger", trigger)));
        if self.agent.is_empty() {
            self.emit("SessionStart", [("source", "compact".into())]);
        }
        Some(())
    }
}

fn call_fields(id: String, tool: String, input: Value) -> [(&'static str, Value); 3] {
    [("tool_use_id", id.into()), ("tool_name", tool.into()), ("tool_input", input)]
}
