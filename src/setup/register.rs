//! Which events and tools the rules need, and the entries in a settings file that deliver them.

use crate::base::path;
use crate::base::pattern::Glob;
use crate::compile::model::{Matcher, Repeat, Rule, Test};
use crate::compile::{Authored, Compiled};
use crate::host::Host;
use crate::host::settings::{Registered, Settings};
use crate::shell::Touch;
use crate::source::events::{self, PRE_TOOL_USE};
use crate::source::{Decision, Phase};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Tool names, where `*` matches anything. `None` is every tool.
pub type Tools = Option<BTreeSet<String>>;

fn these(names: &[&str]) -> Tools {
    Some(names.iter().map(|name| String::from(*name)).collect())
}

fn union(all: impl IntoIterator<Item = Tools>) -> Tools {
    all.into_iter().try_fold(BTreeSet::new(), |known, more| Some(&known | &more?))
}

/// The tools on whose calls a matcher can hold.
pub fn tools_of(matcher: &Matcher) -> Tools {
    let limit = |test: &Test| match test {
        Test::Tool(globs) if globs.0.first().is_some_and(|(adds, _)| *adds) => {
            let name = |glob: &Glob| match glob {
                Glob::Exact(name) => Some(name.clone()),
                Glob::Stars(pieces) => Some(pieces.join("*")).filter(|glob| glob != "*"),
                Glob::Full(_) => None,
            };
            globs.0.iter().filter(|(adds, _)| *adds).map(|(_, glob)| name(glob)).collect()
        }
        Test::Contains(_) | Test::Regex(_) | Test::Path(Touch::Deletes, _) => these(&["Bash"]),
        Test::Path(Touch::Reads, _) => these(&["Bash", "Read", "Grep"]),
        Test::Path(Touch::Writes, _) | Test::Content(_) => {
            these(&["Bash", "Edit", "MultiEdit", "Write", "NotebookEdit"])
        }
        Test::All(inner) => inner.iter().filter_map(tools_of).min_by_key(BTreeSet::len),
        Test::Any(inner) => union(inner.iter().map(tools_of)),
        _ => None,
    };
    // The first is the `tool` key, if there is one.
    if matcher.shell_only {
        these(&["Bash"])
    } else {
        matcher.checks.iter().find_map(|check| limit(&check.test))
    }
}

/// The client's events that must be registered, each with its tools.
pub fn needs<'r>(rules: impl Iterator<Item = &'r Rule>, host: Host) -> BTreeMap<String, Tools> {
    let mut needed = BTreeMap::<String, Tools>::new();
    let mut add = |event: &str, tools: Tools| {
        if let Some(name) = host.event_name(event) {
            let known = needed.entry(name.into()).or_insert(these(&[]));
            *known = union([known.take(), tools]);
        }
    };
    add(PRE_TOOL_USE, these(&["Bash"]));
    for rule in rules {
        // A rule that only notes activity takes whatever calls the others bring.
        let notes_activity = rule.phase() == Phase::Observe
            && rule.hook().is_none()
            && rule.matcher.checks.is_empty()
            && rule.remember.is_some();
        for event in &rule.events {
            let tools = if notes_activity { these(&["Bash"]) } else { tools_of(&rule.matcher) };
            let deletes = host == Host::Codex
                && rule.matcher.has(&mut |test| matches!(test, Test::Path(Touch::Deletes, _)));
            let tools = if deletes { union([tools, these(&["Edit"])]) } else { tools };
            if host == Host::Gemini && event == PRE_TOOL_USE && (rule.phase() != Phase::Observe) {
                // Advice for a call is delivered after it.
                add("PostToolUse", tools.clone());
            }
            add(event, tools.filter(|_| events::has_tool(event)));
        }
        if rule.phase() == Phase::Advise && rule.repeat != Repeat::Always {
            add(if host == Host::Gemini { "PreCompact" } else { "SessionStart" }, None);
        }
    }
    if host != Host::Claude {
        // Any `ask`, also that of `on_error`, is answered by the user's next prompt.
        add("UserPromptSubmit", None);
    }
    needed
}

/// The `matcher` of a group that selects `tools`.
fn matcher(tools: &BTreeSet<String>, host: Host) -> String {
    let spelt = |tool: &String| {
        if host == Host::Gemini && tool.starts_with("mcp__") {
            tool.replace("__", "_")
        } else {
            host.tool_name(tool).into()
        }
    };
    let names: Vec<String> = tools.iter().map(spelt).collect();
    if names.iter().all(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')) {
        return names.join("|");
    }
    let patterns =
        names.iter().map(|name| name.split('*').map(regex::escape).collect::<Vec<_>>().join(".*"));
    format!("^({})$", patterns.collect::<Vec<_>>().join("|"))
}

/// How to register.
#[derive(Clone, Copy, Default)]
pub struct Plan {
    pub host: Host,
    pub user: bool,
    pub strict: bool,
    pub minimal: bool,
}

/// The name by which a client can start this program, and whether it works on other machines.
pub fn program() -> (String, bool) {
    let own = std::env::current_exe().map(path::from_os).unwrap_or_default();
    match which::which("hookrules") {
        Ok(_) => ("hookrules".into(), true),
        Err(_) => (shlex::try_quote(&own).map_or_else(|_| own.clone(), String::from), false),
    }
}

/// Makes the hookrules entries of `settings` those that the rules need. Others are not touched.
pub fn register(
    settings: &mut Settings,
    compiled: &Compiled,
    Plan { host, user, strict, minimal }: Plan,
) {
    // The user's registration serves every project, whose rules it cannot know.
    let rules = || compiled.rules.iter().map(|authored| &authored.rule).filter(|_| !minimal);
    let mut needed = needs(rules(), host);
    if user && !minimal {
        let usual = [
            PRE_TOOL_USE,
            "PostToolUse",
            "PostToolUseFailure",
            "UserPromptSubmit",
            "SessionStart",
            "SessionEnd",
            "SubagentStart",
            "Stop",
            "SubagentStop",
        ];
        needed.extend(
            usual.into_iter().filter_map(|event| Some((host.event_name(event)?.into(), None))),
        );
    }
    let existing = || settings.hooks().filter(Registered::is_hookrules);
    // A command line and a strictness that were chosen before stay.
    let strict = strict || existing().any(|entry| entry.hook["onFailure"] == "block");
    let host_flag =
        if host == Host::Claude { String::new() } else { format!(" --host {}", host.name()) };
    let arguments = format!(" hook{host_flag} {}", if user { "--user" } else { "--trusted" });
    let kept = existing().find_map(|entry| {
        entry.hook["command"]
            .as_str()
            .filter(|command| command.ends_with(&arguments))
            .map(String::from)
    });
    let usable = |command: &String| {
        shlex::split(command).is_some_and(|words| {
            words.len() > arguments.split(' ').count()
                || words[0].contains('$')
                || !words[0].contains('/')
                || Path::new(&words[0]).exists() && !program().1
        })
    };
    let command = kept.filter(usable).unwrap_or_else(|| program().0 + &arguments);
    let group = |(event, tools): (&String, &Tools)| {
        let mut hook = json!({"type": "command", "command": command});
        let on_event = rules()
            .filter(|rule| rule.events.iter().any(|name| host.event_name(name) == Some(event)));
        if let Some(seconds) = timeout_seconds(on_event) {
            hook["timeout"] = (seconds * if host == Host::Gemini { 1000 } else { 1 }).into();
        }
        // Elsewhere a missing binary would block every prompt, or every stop for ever.
        if strict && event == PRE_TOOL_USE {
            hook["onFailure"] = "block".into();
        }
        let mut group =
            tools.as_ref().map_or(json!({}), |tools| json!({"matcher": matcher(tools, host)}));
        group["hooks"] = json!([hook]);
        (event.clone(), group)
    };
    let mut wanted: Vec<(String, Value)> = needed.iter().map(group).collect();
    wanted.sort_by_key(|(event, _)| {
        events::names().position(|name| host.event_name(name) == Some(event))
    });
    let mut present = Vec::new();
    settings.remove_hooks(|entry| {
        let right =
            wanted.iter().position(|(event, group)| event == entry.event && group == entry.group);
        present.extend(right.map(|at| wanted.remove(at)));
        right.is_none() && entry.is_hookrules()
    });
    wanted.into_iter().for_each(|(event, group)| settings.add_group(&event, group));
}

/// The time that the programs of `rules` may take one after another, if they have any.
fn timeout_seconds<'r>(rules: impl Iterator<Item = &'r Rule>) -> Option<u64> {
    let mut total = 0_u64;
    for rule in rules {
        total = total.saturating_add(
            rule.hook().filter(|hook| !hook.background).map_or(0, |hook| hook.timeout_ms),
        );
        rule.matcher.has(&mut |test| {
            total = total.saturating_add(if let Test::Fails(_, timeout_ms) = test {
                *timeout_ms
            } else {
                0
            });
            false
        });
    }
    (total > 0).then(|| total / 1000 + 30)
}

/// The settings files of the project in `dir` and of the user that can be read.
pub fn all_settings(host: Host, dir: &Path) -> Vec<Settings> {
    let files = host.project_settings(dir).into_iter().chain([host.user_settings()]);
    files.filter_map(|file| Settings::read(&file).ok()).collect()
}

/// The events, each with a tool if it has one, on which `settings` never call hookrules for a rule.
pub fn gaps(Authored { rule, .. }: &Authored, host: Host, settings: &[Settings]) -> Vec<String> {
    let mut gaps = Vec::new();
    for event in &rule.events {
        let Some(name) = host.event_name(event) else { continue };
        let entries: Vec<_> = settings
            .iter()
            .flat_map(Settings::hooks)
            .filter(|entry| entry.event == name && entry.is_hookrules())
            .collect();
        let reached = |tool: &String| {
            let tool = if host == Host::Gemini {
                host.tool_name(tool).replace("__", "_")
            } else {
                tool.clone()
            };
            entries.iter().any(|entry| entry.selects(&tool.replace('*', "x")))
        };
        match tools_of(&rule.matcher).filter(|_| events::has_tool(event)) {
            _ if entries.is_empty() => gaps.push(event.clone()),
            Some(tools) => gaps.extend(
                tools.iter().filter(|tool| !reached(tool)).map(|tool| format!("{event} {tool}")),
            ),
            None => {}
        }
    }
    gaps
}

/// Whether a rule or hook may put a question to the user.
pub fn asks(rule: &Rule) -> bool {
    matches!(rule.action, crate::compile::model::Action::Block(Decision::Ask))
}
