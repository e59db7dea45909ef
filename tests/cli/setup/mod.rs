//! `init`, `trust`, `import`, `doctor` and `uninstall`.

mod doctor;
#[cfg(unix)]
mod files;
mod hookify;
mod import;
mod init;
mod trust;

use crate::support::{Run, Sandbox};
use serde_json::{Value, json};

const SETTINGS: &str = ".claude/settings.json";

impl Sandbox {
    /// Runs a command line of plain words, which must end with `code`.
    fn expect(&self, code: i32, line: &str) -> Run {
        let run = self.run(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(run.code, code, "{line}\n{}{}", run.stdout, run.stderr);
        run
    }

    /// What a command that succeeds prints, unwrapped.
    fn said(&self, line: &str) -> String {
        unwrapped(&self.expect(0, line).stdout)
    }

    /// The error of a command that fails, unwrapped.
    fn refused(&self, code: i32, line: &str) -> String {
        unwrapped(&self.expect(code, line).stderr)
    }

    /// Asserts that `check` has nothing to say but that the test leaves the packs out.
    fn passes_check(&self) {
        self.write(".hookrules/packs.yaml", "use: []\nallow: no-safety");
        self.expect(0, "check --deny-warnings");
    }

    fn value(&self, file: &str) -> Value {
        serde_json::from_str(self.read(file).trim_start_matches('\u{feff}')).unwrap()
    }
}

fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Settings with one command hook.
fn one_hook(event: &str, command: &str) -> String {
    json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}).to_string()
}
