//! Tries one rule's matcher on one version of a call.

use super::lists::{Capture, MAX_NAMED};
use super::view::{Call, View};
use super::world::{Record, World};
use super::{placeholders, words};

use crate::compile::model::{Check, Matcher, Relation, Rule, Test};
use crate::shell::{Command, Reading};

use serde_json::Value;
use std::collections::BTreeMap;
use std::rc::Rc;

/// For so many files of one command, the keys after a path test are tried.
const MAX_PATHS: usize = 100;

/// What lasts from one rule to the next within a call.
pub struct Shared<'w> {
    pub world: World<'w>,
    /// The answers of `fails` programs, so that each runs once.
    pub programs: BTreeMap<Vec<String>, Result<Option<String>, String>>,
    /// The matches that count towards a `rate` unless the call is denied.
    pub counted: Vec<Record>,
    pub notices: Vec<String>,
    /// The time spent in programs since it was last taken.
    pub micros: u64,
}

/// What a matcher has found so far. A branch that fails leaves it as it was.
#[derive(Clone, Default)]
pub struct Found<'a> {
    pub captures: Vec<Capture>,
    /// How many operands `command` matched.
    pub taken: usize,
    /// The text that a pattern matched, or the path of a file.
    pub excerpt: Option<&'a str>,
    /// The command to quote: the one under trial, unless only `anywhere` says which is meant.
    pub quoted: Option<usize>,
    /// Why the match is only assumed, if a fact that it needs is lost.
    pub doubt: Option<Rc<str>>,
}

pub struct Judge<'j, 'a, 'w> {
    pub call: &'j Call<'a>,
    pub view: &'j View<'a>,
    pub rule: &'j Rule,
    pub shared: &'j mut Shared<'w>,
    pub reading: &'j Reading<'a>,
    /// The command under trial, by its index.
    pub at: Option<usize>,
    pub found: Found<'a>,
    /// Whether the check under trial must hold for the rule to fire, or must not.
    pub wanted: bool,
    /// The answers of checks that are the same for every command, so that time stays linear.
    settled: BTreeMap<*const Check, Option<Found<'a>>>,
    /// For each check on other commands, those commands that satisfy it.
    related: BTreeMap<*const Check, Rc<[usize]>>,
    /// The check that failed after the most had held, and the command it failed on.
    pub nearest_miss: Option<(usize, &'j Check, Option<usize>)>,
}

impl<'j, 'a, 'w> Judge<'j, 'a, 'w> {
    pub fn new(
        call: &'j Call<'a>,
        view: &'j View<'a>,
        rule: &'j Rule,
        shared: &'j mut Shared<'w>,
    ) -> Self {
        let (reading, found, settled, related) =
            (view.read.reading(rule), Found::default(), BTreeMap::new(), BTreeMap::new());
        Judge {
            call,
            view,
            rule,
            shared,
            reading,
            at: None,
            found,
            wanted: true,
            settled,
            related,
            nearest_miss: None,
        }
    }

    pub fn command(&self) -> Option<&'j Command<'a>> {
        self.at.map(|at| &self.reading.commands[at])
    }

    /// Moves on to the next command for which the rule holds. False when there is none.
    pub fn next_match(&mut self, tried: &mut usize) -> bool {
        let (matcher, commands) = (&self.rule.matcher, self.reading.commands.len());
        let tries = if self.rule.per_command { commands.max(1) } else { 1 };
        while *tried < tries && (self.view.read.is_shell || !matcher.shell_only) {
            self.at = (*tried < commands && (self.rule.per_command || !self.view.read.is_shell))
                .then_some(*tried);
            *tried += 1;
            self.found = Found::default();
            let Some(failed) = self.first_failure(&matcher.checks) else {
                return true;
            };
            if self.nearest_miss.is_none_or(|(best, ..)| failed > best) {
                self.nearest_miss = Some((failed, &matcher.checks[failed], self.at));
            }
        }
        false
    }

    /// The checks after a path test may ask about `{{path}}`, so they get each file that passes it.
    fn first_failure(&mut self, checks: &[Check]) -> Option<usize> {
        for (at, check) in checks.iter().enumerate() {
            if let Test::Path(touch, test) = &check.test {
                self.found.quoted = self.at;
                let (before, mut next, mut failed) = (self.found.clone(), 0, at);
                for _ in 0..MAX_PATHS {
                    let Some(passed) = self.path(*touch, test, next) else { break };
                    let later = checks[at + 1..].iter().position(|check| !self.check(check))?;
                    (self.found, next, failed) =
                        (before.clone(), passed + 1, failed.max(at + 1 + later));
                }
                return Some(failed);
            } else if !self.check(check) {
                return Some(at);
            }
        }
        None
    }

    pub fn holds(&mut self, matcher: &Matcher) -> bool {
        if matcher.shell_only && !self.view.read.is_shell {
            return false;
        }
        let (mark, doubt) = (self.found.captures.len(), self.found.doubt.clone());
        let mut before = Found { captures: Vec::new(), doubt, ..self.found };
        let holds = matcher.checks.iter().all(|check| self.check(check));
        if !holds {
            self.found.captures.truncate(mark);
            before.captures = std::mem::take(&mut self.found.captures);
            self.found = before;
        }
        holds
    }

    pub fn capture(&mut self, name: &str, value: &str) {
        self.found.captures.push((name.into(), value.into()));
    }

    fn check(&mut self, check: &Check) -> bool {
        let event = self.call.event;
        if matches!(check.test, Test::Path(..) | Test::Content(_))
            || check.test.is_about_command()
                && !matches!(check.test, Test::Related(Relation::Anywhere, _))
        {
            self.found.quoted = self.at;
        }
        match &check.test {
            Test::Related(relation, inner) => self.related(check, *relation, inner),
            test if test.is_about_command() => {
                self.command().is_some_and(|command| self.words(test, command))
            }
            Test::Tool(globs) => event.tool_names().any(|name| globs.matches(name)),
            Test::Agent(globs) => Some(event.text("agent_type"))
                .is_some_and(|agent| !agent.is_empty() && globs.matches(agent)),
            Test::Contains(_) | Test::Regex(_) => match self
                .command()
                .filter(|_| self.rule.matcher.about_commands && self.view.read.is_shell)
            {
                Some(command) => [command.text]
                    .iter()
                    .chain(command.heredocs)
                    .any(|text| self.text(&check.test, text)),
                None => self.once(check, |judge| {
                    judge.view.read.text.is_some_and(|text| judge.text(&check.test, text))
                }),
            },
            Test::Content(patterns) => self.content(patterns),
            Test::Field(path, test) => self.once(check, |judge| {
                let values = placeholders::fields(event, judge.view.input, path);
                judge.value(test, &values)
            }),
            Test::Env(name, test) => {
                let value = self
                    .call
                    .places
                    .facts
                    .env(name)
                    .filter(|value| !value.is_empty())
                    .map(Value::from);
                self.value(test, value.as_ref().as_slice())
            }
            Test::Which(names) => self
                .once(check, |judge| names.iter().any(|name| judge.call.places.facts.which(name))),
            Test::Path(touch, test) => self.path(*touch, test, 0).is_some(),
            Test::Exists(globs) => self.exists(globs),
            Test::Git(git) => self.git(git),
            Test::Files(files) => self.files(files),
            Test::Seen(seen) if seen.key.is_none() => self.once(check, |judge| judge.seen(seen)),
            Test::Seen(seen) => self.seen(seen),
            Test::Rate(rate) => self.rate(rate),
            Test::Fails(argv, timeout_ms) => self.fails(argv, *timeout_ms),
            Test::Where(name, test) => {
                let values: Vec<Value> = self.items(name).into_iter().map(Value::from).collect();
                self.value(test, &values.iter().collect::<Vec<_>>())
            }
            Test::Same(name, template) => self.items(name).contains(&self.render(template)),
            Test::Let(name, template) => {
                self.capture(name, &self.render(template));
                true
            }
            Test::All(inner) => inner.iter().all(|matcher| self.holds(matcher)),
            Test::Any(inner) => inner.iter().any(|matcher| self.holds(matcher)),
            Test::Collect(inner) => self.collect(inner),
            Test::Optional(inner) => {
                for matcher in inner {
                    self.holds(matcher);
                }
                true
            }
            Test::Not(inner) => {
                let (before, lost) = (self.found.clone(), self.shared.notices.len());
                self.wanted = !self.wanted;
                let holds = inner.iter().any(|matcher| self.holds(matcher));
                self.wanted = !self.wanted;
                let doubt = self.shared.notices.get(lost).map(|cause| cause.as_str().into());
                self.found = Found { doubt: before.doubt.or(doubt), ..before };
                !holds
            }
            _ => false,
        }
    }

    /// The answer when a fact is lost. A block is assumed to match, and becomes a question.
    pub fn assume(&mut self, cause: String) -> bool {
        let blocks = self.rule.phase() == crate::source::Phase::Block;
        self.found.doubt = Some(cause.as_str().into());
        self.shared.notices.push(cause);
        blocks == self.wanted
    }

    fn once(&mut self, check: &Check, test: impl FnOnce(&mut Self) -> bool) -> bool {
        if !self.rule.per_command {
            return test(self);
        }
        let key = std::ptr::from_ref(check);
        if !self.settled.contains_key(&key) {
            let before = std::mem::take(&mut self.found);
            let holds = test(self);
            self.settled
                .insert(key, Some(std::mem::replace(&mut self.found, before)).filter(|_| holds));
        }
        self.settled[&key].clone().map(|found| self.adopt(found)).is_some()
    }

    fn adopt(&mut self, found: Found<'a>) {
        self.found.captures.extend(found.captures);
        self.found.excerpt = self.found.excerpt.or(found.excerpt);
        self.found.doubt = self.found.doubt.take().or(found.doubt);
    }

    fn words(&mut self, test: &Test, command: &'j Command<'a>) -> bool {
        let reading = self.reading;
        let wrapper =
            |inner: &&'j Command<'a>| inner.wrapper.map(|index| &reading.commands[index as usize]);
        let (name, value) = match test {
            Test::Command(phrases) => {
                return words::matches(phrases, command)
                    .map(|taken| self.found.taken = taken)
                    .is_some();
            }
            Test::Via(phrases) => {
                return std::iter::successors(wrapper(&command), wrapper)
                    .any(|outer| words::matches(phrases, outer).is_some());
            }
            Test::Flags(flags) => return flags.iter().any(|flag| words::has_flag(flag, command)),
            Test::Unknown(parts) => {
                return parts.iter().any(|part| words::is_unknown(*part, command));
            }
            Test::Inside(places) => return places.iter().any(|place| command.is_inside(*place)),
            Test::Input(patterns) => {
                let values = command.flags.iter().filter_map(|flag| flag.value.as_ref());
                let texts = command.operands_from(0).chain(values).map(|word| word.value);
                let mut texts = texts.chain([command.stdin]);
                return texts.any(|text| self.search(patterns, text).is_some());
            }
            Test::Args(globs) => {
                let operands =
                    command.operands_from(self.found.taken).filter_map(|operand| operand.known());
                let matching: Vec<&str> =
                    operands.filter(|operand| globs.matches(operand)).collect();
                ("args", (!matching.is_empty()).then(|| matching.join(" ")))
            }
            Test::Option(name, globs) => {
                let values = command
                    .flags
                    .iter()
                    .filter(|flag| flag.name == name)
                    .filter_map(|flag| flag.value?.known());
                ("value", values.into_iter().find(|value| globs.matches(value)).map(String::from))
            }
            Test::Assigns(name, globs) => {
                let value = command
                    .assignments
                    .iter()
                    .find(|(assigned, _)| assigned == name)
                    .and_then(|(_, value)| value.known());
                ("value", value.filter(|value| globs.matches(value)).map(String::from))
            }
            _ => return false,
        };
        value.map(|value| self.capture(name, &value)).is_some()
    }

    fn related(&mut self, check: &Check, relation: Relation, inner: &[Matcher]) -> bool {
        let (Some(command), here) = (self.command(), self.at) else { return false };
        let before = std::mem::take(&mut self.found);
        let try_on = |judge: &mut Self, index: usize| {
            (judge.at, judge.found) = (Some(index), Found::default());
            inner.iter().any(|matcher| judge.holds(matcher))
        };
        let (key, all) = (std::ptr::from_ref(check), 0..self.reading.commands.len());
        if !self.related.contains_key(&key) {
            let matching = all.clone().filter(|index| try_on(self, *index)).collect();
            self.related.insert(key, matching);
        }
        let matching = self.related[&key].clone();
        let first_in = |range: std::ops::Range<usize>| {
            matching
                .get(matching.partition_point(|index| *index < range.start))
                .filter(|index| **index < range.end)
        };
        let other = match relation {
            Relation::Anywhere => first_in(all),
            Relation::PrecededBy => first_in(0..here.unwrap_or(0)),
            Relation::ScriptFrom => {
                first_in(command.script_from.0 as usize..command.script_from.1 as usize)
            }
            piped => self.reading.piped(command, piped == Relation::PipedTo).find_map(first_in),
        };
        // Only a match that can lead to a message needs the other commands' captures.
        let sources = match other.filter(|_| self.wanted) {
            Some(_) if relation == Relation::Anywhere => &matching[..matching.len().min(MAX_NAMED)],
            other => other.map(std::slice::from_ref).unwrap_or_default(),
        };
        let (mut sets, mut doubt) = (Vec::new(), None);
        for source in sources {
            if try_on(self, *source) {
                self.found.captures.retain(|(name, _)| !matches!(&**name, "args" | "path"));
                sets.push(std::mem::take(&mut self.found.captures));
                doubt = doubt.or(self.found.doubt.take());
            }
        }
        let quoted = before.quoted.or(other.copied());
        self.found = Found { doubt: before.doubt.or(doubt), quoted, ..before };
        self.capture_all(&sets);
        self.at = here;
        other.is_some()
    }
}
