//! Side effects. The call starts one detached copy of this program, which runs them all, keeps
//! their timeouts and logs how they ended.

use super::Surroundings;
use crate::audit::{self, Entry};
use crate::base::{dirs, process};
use crate::compile::model::Hook;
use crate::engine::{Outcome, Step};
use crate::source::Phase;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufRead, Read, Seek, Write};
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

/// The argument that makes this program the supervisor.
pub const SUBCOMMAND: &str = "supervise-side-effects";
/// The most side effects that run at once, for one user.
const SLOTS: usize = 64;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub hooks: Vec<(String, Hook)>,
    pub surroundings: Surroundings,
    pub entry: Option<Entry>,
}

pub fn start(job: &Job, payload: &[u8]) -> io::Result<()> {
    // A pipe would make this call wait until a large payload has been read.
    let mut input = tempfile::tempfile()?;
    input.write_all(&[&serde_json::to_vec(job)?, &b"\n"[..], payload].concat())?;
    input.rewind()?;
    process::detach(Command::new(std::env::current_exe()?).arg(SUBCOMMAND).stdin(input))
        .spawn()
        .map(drop)
}

/// A lock that is held while one side effect runs. With no state folder there is none to take.
fn slot() -> Result<Option<File>, String> {
    for number in 0..SLOTS {
        match dirs::open_private(&dirs::state().join("slots").join(number.to_string())) {
            Ok(file) if file.try_lock().is_err() => {}
            file => return Ok(file.ok()),
        }
    }
    Err(format!("was not started, because {SLOTS} side effects are running"))
}

pub fn supervise() -> io::Result<()> {
    // The call that started this process should finish first.
    #[cfg(unix)]
    // SAFETY: the call takes no pointer.
    unsafe {
        libc::sched_yield()
    };
    let (mut input, mut line, mut payload) = (io::stdin().lock(), String::new(), Vec::new());
    input.read_line(&mut line)?;
    input.read_to_end(&mut payload)?;
    let (job, payload): (Job, Arc<[u8]>) = (serde_json::from_str(&line)?, payload.into());
    let run = |(id, hook): &(String, Hook)| {
        let started = Instant::now();
        let failure = slot().and_then(|_held| {
            let ended = job
                .surroundings
                .run(hook, payload.clone())
                .map_err(|stopped| stopped.to_string())?;
            if ended.status.success() { Ok(()) } else { Err(format!("failed ({})", ended.status)) }
        });
        let outcome = if failure.is_ok() { Outcome::Passed } else { Outcome::Failed };
        let (micros, detail) =
            (started.elapsed().as_micros() as u64, failure.err().unwrap_or_default());
        let step = Step { hook: true, micros, detail, ..Step::new(id, Phase::Observe, outcome) };
        job.entry.clone().map(|entry| {
            audit::append(&Entry { verdict: audit::BACKGROUND.into(), steps: vec![step], ..entry })
        })
    };
    std::thread::scope(|scope| job.hooks.iter().for_each(|hook| drop(scope.spawn(|| run(hook)))));
    Ok(())
}
