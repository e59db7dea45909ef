//! All that the engine asks of the outside: facts, memory and other programs.

use super::event::Input;
use crate::compile::model::{Changes, Rule};
use crate::source::Decision;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::rc::Rc;

pub struct World<'w> {
    pub facts: &'w dyn Facts,
    pub memory: &'w mut dyn Memory,
    pub runner: &'w mut dyn Runner,
}

/// The environment, files and git. Paths are absolute, with forward slashes.
pub trait Facts {
    fn env(&self, name: &str) -> Option<String>;
    fn which(&self, program: &str) -> bool;
    fn home(&self) -> &str;
    /// The folder for new temporary files.
    fn temp(&self) -> &str;
    /// The root of the project.
    fn project(&self) -> &str;
    /// The root of the project's checkout or worktree that holds `path`.
    fn root_of(&self, path: &str) -> Option<String>;
    /// `path` with links followed, as far as it exists.
    fn real(&self, path: &str) -> String;
    fn exists(&self, path: &str) -> bool;
    /// A bounded list of the paths below `dir` that match `glob`.
    fn find(&self, dir: &str, glob: &str) -> Vec<String>;
    /// The start of a regular file.
    fn read(&self, path: &str) -> Option<String>;
    /// The state of the checkout that holds `path`.
    fn head(&self, path: &str) -> Option<Head>;
    /// How many commits that checkout is behind its default branch.
    fn behind(&self, path: &str) -> Option<u64>;
    /// Files of that checkout, sorted. `None` if git cannot say.
    fn listed(&self, path: &str, which: Changes) -> Option<Rc<[String]>>;
    /// Its tracked and changed files whose paths hold all of `pieces`.
    fn holding(&self, path: &str, pieces: &[&str]) -> Option<Rc<[String]>> {
        files_holding(self, path, pieces)
    }
    fn ignored(&self, path: &str) -> bool;
}

/// Works out [`Facts::holding`].
pub fn files_holding(
    facts: &(impl Facts + ?Sized),
    path: &str,
    pieces: &[&str],
) -> Option<Rc<[String]>> {
    let lists = [facts.listed(path, Changes::Tracked)?, facts.listed(path, Changes::Changed)?];
    let all = lists.iter().flat_map(|list| list.iter());
    Some(all.filter(|file| pieces.iter().all(|piece| file.contains(piece))).cloned().collect())
}

#[derive(Clone, Debug, Default)]
pub struct Head {
    pub root: String,
    /// `None` for a detached head.
    pub branch: Option<String>,
    pub on_default_branch: bool,
    pub linked_worktree: bool,
}

/// What happened earlier in this session, and in the repository's others.
pub trait Memory {
    /// This session's records about one topic, oldest first.
    fn recall(&mut self, topic: &str) -> Recall;
    /// The same, for an asker who wants only those with `key`. Others may be left out.
    fn recall_keyed(&mut self, topic: &str, _key: &str) -> Recall {
        self.recall(topic)
    }
    /// The same for each other session with a record since `since`.
    fn recall_others(&mut self, topics: &[String], since: u64) -> Vec<Vec<Record>>;
    fn add(&mut self, record: Record);
    /// Whether a new record would be kept.
    fn is_writable(&mut self) -> bool;
    /// Stores what was added and lets other calls in, before a wait or at the end.
    fn release(&mut self);
}

#[derive(Default)]
pub struct Recall {
    pub records: Vec<Record>,
    /// The time up to which records may have been lost.
    pub lost_until: Option<u64>,
}

/// One thing to remember. This is also the stored form.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub topic: String,
    /// Milliseconds since 1970.
    pub at: u64,
    /// The subagent's id; empty for the main agent.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub agent: String,
    /// Hashes of what the record is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub values: BTreeMap<String, String>,
    /// How many records with the same topic, agent and keys are worth keeping.
    pub keep: u32,
    /// Its rank among the session's records.
    #[serde(skip)]
    pub order: usize,
}

/// Starts other programs.
pub trait Runner {
    /// What the program printed if it failed, or why it gave no answer.
    fn fails(
        &mut self,
        argv: &[String],
        dir: &str,
        timeout_ms: u64,
    ) -> Result<Option<String>, String>;
    /// Runs hooks at once, with the tool's input if it was rewritten. No replies: not run.
    fn gates(&mut self, hooks: &[Rc<Rule>], rewritten: Option<&Input>) -> Vec<Reply>;
    /// Starts hooks and does not wait for them.
    fn background(&mut self, hooks: &[Rc<Rule>]) -> Result<(), String>;
}

/// What a hook program answered.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub decision: Option<Decision>,
    pub reason: String,
    pub approves: bool,
    pub input: Option<Input>,
    pub context: String,
    pub notice: String,
    /// How it went wrong, if it did.
    pub failure: Option<String>,
    /// The failure is only plain text, which a client would pass over.
    pub is_chatter: bool,
    pub micros: u64,
}
