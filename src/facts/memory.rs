//! Memory on disk: for each repository a folder, and in it one file of JSON lines per session.
//!
//! A call holds its session's lock from its first question to its last record, so parallel
//! calls take turns. Records are appended; now and then the file is rewritten without the
//! records that no rule can ask for any more.

use crate::base::dirs;
use crate::engine::{Memory, Recall, Record};
use crate::source::Project;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

/// The first line of a session's file.
const HEADER: &str = "{\"version\":1}\n";
/// The topic of the record that stands for damaged ones.
const LOST: &str = "lost";
const KEEP_DAYS: u64 = 7;
/// The file is tidied each time it grows past a multiple of this, down to so many records.
const TIDY_BYTES: usize = 8 << 10;
const MAX_RECORDS: usize = 5000;

pub struct Stored {
    file: PathBuf,
    now: u64,
    open: Option<Option<Open>>,
    added: Vec<Record>,
    writable: Option<bool>,
}

struct Open {
    _lock: File,
    file: File,
    text: String,
}

fn line(record: &Record) -> String {
    serde_json::to_string(record).unwrap_or_default() + "\n"
}

/// The records about `topic`. Only their lines are parsed.
fn about(text: &str, topic: &str) -> Vec<Record> {
    let start = format!("\n{{\"topic\":{},", serde_json::Value::from(topic));
    let record = |order: usize| {
        Some(Record { order, ..serde_json::from_str(text[order + 1..].lines().next()?).ok()? })
    };
    memchr::memmem::find_iter(text.as_bytes(), &start).filter_map(record).collect()
}

/// A session's text. Where it is damaged, lines do not parse.
fn text_of(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

/// The file's text with only the records that can still matter.
fn tidied(text: &str, now: u64) -> String {
    let mut counts = BTreeMap::new();
    let newest_first =
        text.lines().rev().filter_map(|line| serde_json::from_str::<Record>(line).ok());
    let kept = newest_first.filter(|record| {
        let count: &mut u32 = counts
            .entry((record.topic.clone(), record.agent.clone(), record.keys.clone()))
            .or_default();
        *count += 1;
        *count <= record.keep && record.at + KEEP_DAYS * 86_400_000 > now
    });
    let lines: Vec<String> = kept.take(MAX_RECORDS).map(|record| line(&record)).collect();
    lines.into_iter().chain([HEADER.into()]).rev().collect()
}

impl Stored {
    pub fn new(project: &Project, session: &str, now: u64) -> Stored {
        let folder = dirs::state().join("memory").join(dirs::name_for(&project.repository));
        Stored {
            file: folder.join(dirs::name_for(session) + ".jsonl"),
            now,
            open: None,
            added: Vec::new(),
            writable: None,
        }
    }

    fn lock_and_read(&self) -> io::Result<Open> {
        let lock = dirs::open_private(&self.file.with_extension("lock"))?;
        lock.lock()?;
        // A new file gets its header in one step, so an empty one is always a damaged one.
        if !self.file.exists() {
            self.prune();
            dirs::replace_private(&self.file, HEADER.as_bytes())?;
        }
        let (mut file, mut bytes) =
            (dirs::open_private(&self.file)?, Vec::with_capacity(TIDY_BYTES));
        (&mut file).take(64 << 20).read_to_end(&mut bytes)?;
        let mut text = text_of(bytes);
        if !text.starts_with(HEADER) || !text.ends_with('\n') || text.contains('\0') {
            let lost = Record { topic: LOST.into(), at: self.now, keep: 1, ..Record::default() };
            text = tidied(&text, self.now) + &line(&lost);
            dirs::replace_private(&self.file, text.as_bytes())?;
            file = dirs::open_private(&self.file)?;
        }
        Ok(Open { _lock: lock, file, text })
    }

    /// Forgets old sessions. This runs once for each new one.
    fn prune(&self) {
        for folder in fs::read_dir(dirs::state().join("memory")).into_iter().flatten().flatten() {
            dirs::prune(&folder.path(), KEEP_DAYS);
            let _ = fs::remove_dir(folder.path());
        }
        dirs::prune(&dirs::state().join("sessions"), KEEP_DAYS);
    }

    fn open(&mut self) -> Option<&mut Open> {
        if self.open.is_none() {
            self.open = Some(self.lock_and_read().ok());
        }
        self.open.as_mut()?.as_mut()
    }

    fn store(&mut self, text: &str) -> Option<()> {
        let (path, now) = (self.file.clone(), self.now);
        let open = self.open()?;
        let before = open.text.len() / TIDY_BYTES;
        open.text.push_str(text);
        if open.text.len() / TIDY_BYTES > before
            && dirs::replace_private(&path, tidied(&open.text, now).as_bytes()).is_ok()
        {
            return Some(());
        }
        dirs::append_whole(&mut open.file, text.as_bytes()).ok()
    }
}

impl Memory for Stored {
    fn recall(&mut self, topic: &str) -> Recall {
        let now = self.now;
        match self.open() {
            Some(open) => Recall {
                records: about(&open.text, topic),
                lost_until: about(&open.text, LOST).last().map(|lost| lost.at),
            },
            None => Recall {
                records: about(&text_of(fs::read(&self.file).unwrap_or_default()), topic),
                lost_until: Some(now),
            },
        }
    }

    fn recall_others(&mut self, topics: &[String], since: u64) -> Vec<Vec<Record>> {
        let entries = self
            .file
            .parent()
            .and_then(|folder| fs::read_dir(folder).ok())
            .into_iter()
            .flatten()
            .flatten();
        let others = entries
            .map(|entry| entry.path())
            .filter(|path| *path != self.file && path.extension() == self.file.extension());
        let written = |path: &Path| {
            fs::metadata(path).ok()?.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()
        };
        let recent = others.filter(|path| {
            written(path).is_some_and(|time| time.as_millis() as u64 + 2000 >= since)
        });
        recent
            .filter_map(|path| fs::read(path).ok().map(text_of))
            .map(|text| topics.iter().flat_map(|topic| about(&text, topic)).collect())
            .collect()
    }

    fn add(&mut self, record: Record) {
        self.added.push(record);
    }

    /// Tries it, with a line of a record's length, since a full disk shows no other way.
    fn is_writable(&mut self) -> bool {
        if self.writable.is_none() {
            let probe = |open: &mut Open| {
                let length = open.file.seek(io::SeekFrom::End(0))?;
                let written = open.file.write_all(&[b'\n'; 256]);
                let _ = open.file.set_len(length);
                written
            };
            self.writable = Some(self.open().is_some_and(|open| probe(open).is_ok()));
        }
        self.writable == Some(true)
    }

    fn release(&mut self) {
        let text: String = self.added.drain(..).map(|record| line(&record)).collect();
        if !text.is_empty() {
            self.store(&text);
        }
        self.open = None;
    }
}

/// The folder that a session started in, so that a later `cd` does not change its rules.
pub fn first_cwd(session: &str, cwd: &str) -> String {
    let file = dirs::state().join("sessions").join(dirs::name_for(session) + ".json");
    let stored = fs::read(&file)
        .ok()
        .and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
    let first = stored
        .as_ref()
        .filter(|stored| stored["version"] == 1)
        .and_then(|stored| stored["cwd"].as_str());
    first.filter(|first| Path::new(first).is_dir()).map(String::from).unwrap_or_else(|| {
        let _ = dirs::replace_private(
            &file,
            serde_json::json!({"version": 1, "cwd": cwd}).to_string().as_bytes(),
        );
        cwd.into()
    })
}
