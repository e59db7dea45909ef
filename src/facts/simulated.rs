//! Stand-ins for memory and other programs, for the commands that must touch neither.

use crate::compile::model::Rule;
use crate::engine::{Memory, Recall, Record, Reply, Runner};
use serde_json::{Map, Value};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

/// Bounds that keep a replay of any length in the same memory.
const MAX_SESSIONS: usize = 64;
const MAX_PER_TOPIC: usize = 256;

/// Memory that lives only in this process.
#[derive(Default)]
pub struct Simulated {
    /// The current session is the last.
    sessions: Vec<(String, BTreeMap<String, VecDeque<Record>>)>,
    added: usize,
}

impl Simulated {
    /// Makes `session` the one that the next calls belong to.
    pub fn enter(&mut self, session: &str) {
        let known = self.sessions.iter().rposition(|(name, _)| name == session);
        let entry =
            known.map_or_else(|| (session.into(), BTreeMap::new()), |at| self.sessions.remove(at));
        self.sessions.drain(..self.sessions.len().saturating_sub(MAX_SESSIONS));
        self.sessions.push(entry);
    }
}

impl Memory for Simulated {
    fn recall(&mut self, topic: &str) -> Recall {
        let records = self.sessions.last().and_then(|(_, topics)| topics.get(topic));
        Recall { records: records.into_iter().flatten().cloned().collect(), lost_until: None }
    }

    fn recall_others(&mut self, topics: &[String], _: u64) -> Vec<Vec<Record>> {
        let others = self.sessions.iter().rev().skip(1);
        others
            .map(|(_, all)| {
                topics.iter().filter_map(|topic| all.get(topic)).flatten().cloned().collect()
            })
            .collect()
    }

    fn add(&mut self, record: Record) {
        if self.sessions.is_empty() {
            self.enter("");
        }
        let Some((_, topics)) = self.sessions.last_mut() else { return };
        let records = topics.entry(record.topic.clone()).or_default();
        let mut alike = records
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, old)| old.agent == record.agent && old.keys == record.keys);
        let surplus = alike.nth(record.keep.saturating_sub(1) as usize).map(|(at, _)| at);
        if let Some(at) =
            surplus.or((records.len() >= MAX_PER_TOPIC.max(record.keep as usize)).then_some(0))
        {
            records.remove(at);
        }
        self.added += 1;
        records.push_back(Record { order: self.added, ..record });
    }

    fn is_writable(&mut self) -> bool {
        true
    }

    fn release(&mut self) {}
}

/// Runs nothing. Every `fails` program is taken to fail with this output, or else to succeed.
#[derive(Default)]
pub struct NoPrograms(pub Option<String>);

impl Runner for NoPrograms {
    fn fails(&mut self, _: &[String], _: &str, _: u64) -> Result<Option<String>, String> {
        Ok(self.0.clone())
    }

    fn gates(&mut self, _: &[Rc<Rule>], _: Option<&Map<String, Value>>) -> Vec<Reply> {
        Vec::new()
    }

    fn background(&mut self, _: &[Rc<Rule>]) -> Result<(), String> {
        Ok(())
    }
}
