//! The tests that ask memory: `seen`, `rate` and `repeat`.

use super::event::Event;
use super::judge::Judge;
use super::world::{Memory, Record};
use crate::base::dirs::name_for;
use crate::compile::model::{Repeat, Rule, Seen};
use crate::compile::template::Template;
use crate::source::{Phase, Scope};

pub const LOST: &str = "hookrules could not use its memory of this session";
/// The topic of the record that a compaction leaves.
const COMPACTED: &str = "compacted";

fn matched(id: &str) -> String {
    ["matched ", id].concat()
}

impl Event {
    pub fn record(&self, topic: String, keys: Vec<String>) -> Record {
        Record {
            topic,
            at: self.now,
            agent: self.text("agent_id").into(),
            keys,
            keep: 1,
            ..Record::default()
        }
    }

    /// Whether this event says that the agent has lost what it was told.
    pub(super) fn is_compaction(&self) -> bool {
        self.name() == "PostCompact"
            || self.name() == "SessionStart" && matches!(self.text("source"), "compact" | "clear")
    }

    /// The record that lets all advice be given again.
    pub fn compaction(&self) -> Record {
        self.record(COMPACTED.into(), Vec::new())
    }
}

/// Whether `repeat` holds a rule back.
pub enum Turn {
    /// It may act. The record, if there is one, is to be added once it has.
    Free(Option<Record>),
    Spent,
    /// Memory cannot tell.
    Unknown(Record),
}

/// Whether `rule` has acted on `subject` for this agent before, as far as `repeat` cares.
pub fn turn(rule: &Rule, subject: &str, event: &Event, memory: &mut dyn Memory) -> Turn {
    let since = match rule.repeat {
        Repeat::Always => return Turn::Free(None),
        Repeat::Once => 0,
        Repeat::Every(window) => event.now.saturating_sub(window) + 1,
    };
    let record = event.record(
        format!("{} {}", if rule.trial { "tried" } else { "said" }, rule.id),
        vec![name_for(subject)],
    );
    let recall = memory.recall_keyed(&record.topic, &record.keys[0]);
    let last = recall
        .records
        .iter()
        .rfind(|old| old.agent == record.agent && old.keys == record.keys && old.at >= since);
    let mut forgotten = |old: &Record| {
        memory
            .recall(COMPACTED)
            .records
            .iter()
            .any(|reset| reset.agent == old.agent && reset.order > old.order)
    };
    if last.is_some_and(|last| rule.phase() != Phase::Advise || !forgotten(last)) {
        Turn::Spent
    } else if recall.lost_until.is_some_and(|until| until >= since)
        || rule.phase() == Phase::Block && !memory.is_writable()
    {
        Turn::Unknown(record)
    } else {
        Turn::Free(Some(record))
    }
}

impl Judge<'_, '_, '_> {
    /// A key is hashed with its template, so that two keys with the same value stay apart.
    fn key(&self, template: &Template) -> String {
        name_for(
            template
                .render(|name| ["\0", name, "\0", self.placeholder(name).trim(), "\0"].concat()),
        )
    }

    /// What to store of this match, if any `seen` asks for it.
    pub fn to_remember(&self) -> Option<Record> {
        let remember = self.rule.remember.as_ref()?;
        let keys = remember.keys.iter().map(|key| self.key(key)).collect();
        let values =
            remember.captures.iter().map(|name| (name.clone(), self.safe_value(name))).collect();
        Some(Record {
            values,
            keep: remember.keep,
            ..self.call.event.record(matched(&self.rule.id), keys)
        })
    }

    /// The last of the records that answer `question`, if there are as many as it asks for.
    fn enough<'r>(
        &self,
        question: &Seen,
        topic: &str,
        key: Option<&String>,
        records: &'r [Record],
    ) -> Option<Option<&'r Record>> {
        let (event, since) = (self.call.event, self.window_start(question));
        let ours = records.iter().filter(|record| {
            question.scope != Scope::Agent || record.agent == event.text("agent_id")
        });
        let resets = question.since.iter().map(|id| matched(id)).collect::<Vec<_>>();
        let reset = ours
            .clone()
            .filter(|record| resets.contains(&record.topic))
            .map(|record| (record.at, record.order))
            .max();
        let counted = ours.filter(|record| {
            record.topic == topic
                && record.at >= since
                && key.is_none_or(|key| record.keys.contains(key))
        });
        let counted: Vec<&Record> =
            counted.filter(|record| Some((record.at, record.order)) > reset).collect();
        (counted.len() >= question.count as usize).then(|| counted.last().copied())
    }

    fn window_start(&self, question: &Seen) -> u64 {
        question.within_ms.map_or(0, |window| self.call.event.now.saturating_sub(window))
    }

    /// Answers `question` from this session's records about `topics`, the first of which counts.
    fn ask(&mut self, question: &Seen, topics: &[String], key: Option<&String>) -> bool {
        let (since, blocks) = (self.window_start(question), self.rule.phase() == Phase::Block);
        let memory = &mut *self.shared.world.memory;
        let mut lost = blocks && !memory.is_writable();
        let sessions = if question.scope == Scope::OtherSessions {
            memory.recall_others(topics, since)
        } else {
            let recalls = topics.iter().map(|topic| match key {
                // A match of a `since` rule starts the count again whatever its key.
                Some(key) if !topics[1..].contains(topic) => memory.recall_keyed(topic, key),
                _ => memory.recall(topic),
            });
            vec![
                recalls
                    .inspect(|recall| lost |= recall.lost_until.is_some_and(|until| until >= since))
                    .flat_map(|recall| recall.records)
                    .collect(),
            ]
        };
        match sessions.iter().find_map(|records| self.enough(question, &topics[0], key, records)) {
            Some(last) => {
                for (name, value) in last.iter().flat_map(|record| &record.values) {
                    self.capture(&format!("seen.{name}"), value);
                    if self.placeholder(name).is_empty() {
                        self.capture(name, value);
                    }
                }
                true
            }
            None => lost && blocks && self.assume(LOST.into()),
        }
    }

    pub fn seen(&mut self, question: &Seen) -> bool {
        let topics: Vec<String> =
            [&question.rule].into_iter().chain(&question.since).map(|id| matched(id)).collect();
        self.ask(question, &topics, question.key.as_ref().map(|key| self.key(key)).as_ref())
    }

    /// This match is over the limit if as many as the limit came before it.
    pub fn rate(&mut self, question: &Seen) -> bool {
        let key = question.key.as_ref().map(|key| self.key(key));
        let record = Record {
            keep: question.count,
            ..self
                .call
                .event
                .record(format!("rate {}", question.rule), key.iter().cloned().collect())
        };
        let over = self.ask(question, std::slice::from_ref(&record.topic), key.as_ref());
        if self.shared.counted.len() < 100 && !self.shared.counted.contains(&record) {
            self.shared.counted.push(record);
        }
        over
    }
}
