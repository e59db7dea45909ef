//! The log: one JSON line for each call on which something happened.

use crate::base::dirs;
use crate::engine::Step;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

pub const VERSION: u32 = 1;
/// A file that reaches this size is rotated, and so many older files are kept.
const MAX_BYTES: u64 = 8 << 20;
const OLDER_FILES: usize = 3;

/// One line of the log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub version: u32,
    /// In RFC 3339 form, UTC.
    pub time: String,
    pub host: String,
    /// The root of the project.
    pub project: String,
    pub session: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub agent: String,
    pub event: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tool: String,
    /// The start of the command, or the file, with secrets masked. Never the prompt.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub subject: String,
    /// `deny`, `ask`, `rewrite`, `advise` or `none`; `background` for a side effect's end.
    pub verdict: String,
    pub tokens: usize,
    pub micros: u64,
    pub steps: Vec<Step>,
}

/// The `time` of an entry made at `millis` since 1970.
pub fn timestamp(millis: u64) -> String {
    humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_millis(millis)).to_string()
}

/// Whether `HOOKRULES_AUDIT=0` switches the log off.
pub fn is_off_by_environment() -> bool {
    std::env::var_os("HOOKRULES_AUDIT").is_some_and(|value| value == "0")
}

/// The current file for age 0, and older ones after it.
pub fn file(age: usize) -> PathBuf {
    dirs::state().join(if age == 0 { "audit.jsonl".into() } else { format!("audit.{age}.jsonl") })
}

/// Adds a line. Writers take turns, so lines never mix.
pub fn append(entry: &Entry) -> io::Result<()> {
    let (path, mut line) = (file(0), serde_json::to_vec(entry)?);
    line.push(b'\n');
    let mut log = dirs::open_private(&path)?;
    log.lock()?;
    let length = drop_torn_line(&mut log)?;
    dirs::append_whole(&mut log, &line)?;
    // While this writer waited, another may have rotated the file that it holds.
    if length >= MAX_BYTES && fs::metadata(&path)?.len() >= MAX_BYTES {
        for age in (0..OLDER_FILES).rev() {
            let _ = fs::rename(file(age), file(age + 1));
        }
    }
    Ok(())
}

/// Removes what a killed writer left of its line, and gives the length of the file.
fn drop_torn_line(log: &mut File) -> io::Result<u64> {
    let (mut last, mut all) = ([b'\n'], Vec::new());
    let length = log
        .seek(SeekFrom::End(-1))
        .map_or(Ok(0), |at| log.read_exact(&mut last).map(|()| at + 1))?;
    if last == [b'\n'] {
        return Ok(length);
    }
    log.rewind()?;
    log.read_to_end(&mut all)?;
    let whole = memchr::memrchr(b'\n', &all).map_or(0, |at| at as u64 + 1);
    log.set_len(whole).or_else(|_| dirs::append_whole(log, b"\n"))?;
    Ok(whole)
}

/// Every line, oldest first. A line that cannot be read is `None`.
pub fn read() -> impl Iterator<Item = Option<Entry>> {
    let files = (0..=OLDER_FILES).rev().filter_map(|age| File::open(file(age)).ok());
    let lines = files.flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines.map(|line| {
        serde_json::from_slice(&line).ok().filter(|entry: &Entry| entry.version == VERSION)
    })
}
