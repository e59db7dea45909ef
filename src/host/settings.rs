//! A client's settings file, and the hooks that are registered in it.

use super::Host;
use crate::base::pattern::Pattern;
use crate::base::{dirs, path, text};
use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};
use std::io;
use std::path::{Path, PathBuf};

/// The contents of a settings file. Keys keep their order.
#[derive(Clone)]
pub struct Settings {
    pub path: PathBuf,
    pub value: Map<String, Value>,
    /// The text that was read; `None` if there is no such file.
    pub original: Option<String>,
}

/// One hook in a settings file.
pub struct Registered<'s> {
    /// The client's name for the event.
    pub event: &'s str,
    pub group: &'s Value,
    pub hook: &'s Value,
}

impl Host {
    /// The folder of the user's settings.
    pub fn user_folder(self) -> PathBuf {
        let moved = [Some("CLAUDE_CONFIG_DIR"), Some("CODEX_HOME"), None][self as usize]
            .and_then(std::env::var_os);
        moved
            .filter(|dir| !dir.is_empty())
            .map_or_else(|| dirs::home().join(format!(".{}", self.name())), PathBuf::from)
    }

    fn settings_name(self) -> &'static str {
        if self == Host::Codex { "hooks.json" } else { "settings.json" }
    }

    pub fn user_settings(self) -> PathBuf {
        self.user_folder().join(self.settings_name())
    }

    /// The project's shared settings file, then any personal one.
    pub fn project_settings(self, project: &Path) -> Vec<PathBuf> {
        let names = [self.settings_name()]
            .into_iter()
            .chain((self == Host::Claude).then_some("settings.local.json"));
        names.map(|name| project.join(format!(".{}", self.name())).join(name)).collect()
    }
}

impl Settings {
    /// Reads a file. One that is missing or empty has no settings.
    pub fn read(path: &Path) -> Result<Settings> {
        let original = match std::fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("cannot read {}", path.display()))?),
        };
        let body = text::without_bom(original.as_deref().unwrap_or(""));
        let value: Map<String, Value> =
            match serde_json::from_str(if body.trim().is_empty() { "{}" } else { body }) {
                Ok(value) => value,
                Err(error) => {
                    let line = body.lines().nth(error.line().saturating_sub(1)).unwrap_or("");
                    let hint = if line.contains("//") || line.contains("/*") {
                        "; JSON has no comments"
                    } else {
                        ""
                    };
                    bail!("{}:{}: not a JSON object: {error}{hint}", path.display(), error.line());
                }
            };
        let events = value.get("hooks").filter(|hooks| !hooks.is_null());
        // Gemini CLI keeps a few switches beside the events.
        let is_event = |(name, groups): (&String, &Value)| {
            groups.is_array() || name.starts_with(char::is_lowercase)
        };
        if events.is_some_and(|events| {
            !events.as_object().is_some_and(|events| events.iter().all(is_event))
        }) {
            bail!("{}: `hooks` must map each event to a list", path.display());
        }
        Ok(Settings { path: path.into(), value, original })
    }

    /// Every hook, in the order of the file.
    pub fn hooks(&self) -> impl Iterator<Item = Registered<'_>> {
        fn items(list: &Value) -> impl Iterator<Item = &Value> {
            list.as_array().into_iter().flatten()
        }
        let events = self.value.get("hooks").and_then(Value::as_object).into_iter().flatten();
        events.flat_map(move |(event, groups)| {
            items(groups).flat_map(move |group| {
                items(&group["hooks"]).map(move |hook| Registered { event, group, hook })
            })
        })
    }

    /// Adds a group at the end of an event's list.
    pub fn add_group(&mut self, event: &str, group: Value) {
        match &mut self.value.entry("hooks").or_insert(Value::Null)[event] {
            Value::Array(groups) => groups.push(group),
            absent => *absent = vec![group].into(),
        }
    }

    /// Removes the hooks that `unwanted` picks, and the groups and events that this leaves empty.
    pub fn remove_hooks(&mut self, mut unwanted: impl FnMut(&Registered) -> bool) {
        let Some(Value::Object(events)) = self.value.get_mut("hooks") else { return };
        /// Whether `list` was not emptied by `retain`.
        fn survives(list: Option<&mut Value>, retain: impl FnMut(&mut Value) -> bool) -> bool {
            let Some(Value::Array(items)) = list.filter(|list| list.get(0).is_some()) else {
                return true;
            };
            items.retain_mut(retain);
            !items.is_empty()
        }
        let had_events = !events.is_empty();
        events.retain(|event, groups| {
            survives(Some(groups), |group| {
                let before = group.clone();
                survives(group.get_mut("hooks"), |hook| {
                    !unwanted(&Registered { event, group: &before, hook })
                })
            })
        });
        if had_events && events.is_empty() {
            self.value.shift_remove("hooks");
        }
    }

    /// The file's new text, with the indentation and line ends that it had.
    pub fn text(&self) -> String {
        let original = self.original.as_deref().unwrap_or("");
        let indent = original
            .lines()
            .nth(1)
            .map(|line| &line[..line.len() - line.trim_start().len()])
            .filter(|indent| !indent.is_empty());
        let formatter =
            serde_json::ser::PrettyFormatter::with_indent(indent.unwrap_or("  ").as_bytes());
        let mut writer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
        serde::Serialize::serialize(&self.value, &mut writer).expect("a vector takes any JSON");
        let text = String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n";
        if original.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
    }

    /// Whether the value differs from what was read.
    pub fn is_changed(&self) -> bool {
        let original = self
            .original
            .as_deref()
            .and_then(|text| serde_json::from_str::<Map<_, _>>(text::without_bom(text)).ok());
        original.unwrap_or_default() != self.value
    }

    /// Writes the file in one step.
    pub fn write(&self) -> Result<()> {
        dirs::replace_shared(&self.path, self.text().as_bytes())
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

impl Registered<'_> {
    /// The words of its command line.
    pub fn words(&self) -> Vec<String> {
        let command = self.hook["command"].as_str().unwrap_or("");
        match self.hook["args"].as_array() {
            Some(args) => [command]
                .into_iter()
                .chain(args.iter().filter_map(Value::as_str))
                .map(String::from)
                .collect(),
            None => shlex::split(command).unwrap_or_default(),
        }
    }

    /// Whether it runs `hookrules hook`.
    pub fn is_hookrules(&self) -> bool {
        runs_hookrules(&self.words())
    }

    /// Whether its group's matcher selects this tool, or source, or agent type.
    pub fn selects(&self, name: &str) -> bool {
        match self.group["matcher"].as_str().unwrap_or("").trim() {
            "" | "*" => true,
            names if names.chars().all(|c| c.is_ascii_alphanumeric() || "_|, -".contains(c)) => {
                names.split(['|', ',']).any(|known| known.trim() == name)
            }
            regex => Pattern::new(regex).is_ok_and(|pattern| pattern.is_match(name)),
        }
    }
}

/// Whether a command line with these words runs `hookrules hook`.
pub fn runs_hookrules(words: &[String]) -> bool {
    words.windows(2).any(|pair| {
        path::split(&pair[0].replace('\\', "/")).1.trim_end_matches(".exe") == "hookrules"
            && pair[1] == "hook"
    })
}
