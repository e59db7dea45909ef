//! Writes `src/hot.ld`, which has the linker put the code of ordinary calls side by side.

use crate::project::{Project, bash, binary, edit, heredoc, ran};
use regex::Regex;
use std::collections::BTreeSet;
use std::fs;

const HEAD: &str = "\
/* The functions that ordinary calls run. Side by side they cost fewer page faults.
   Generated: see docs/performance.md. A name that is out of date does no harm. */
SECTIONS { .text.hot : { *(
";

/// Needs valgrind, and a binary that has its symbols.
pub fn write_script() {
    let (project, mut names) = (Project::new(""), BTreeSet::new());
    let regex = |source| Regex::new(source).expect("the pattern is valid");
    let function = regex(r"(?m)^c?fn=\(\d+\) (_ZN|_R)([\w$.]+)");
    // Hashes differ from one build to the next.
    let hash = regex(r"h[0-9a-f]{16}E.*|Cs[0-9a-zA-Z]{8,12}_");
    let commands =
        ["ls -la", "git status && npm test", "git push -f", "grep -rn a src | head", &heredoc(100)];
    for call in commands.map(bash).into_iter().chain([edit(&project), ran("npm test")]) {
        let (program, payload) = (binary().to_string_lossy().into_owned(), project.payload(&call));
        let tool = ["-q", "--tool=callgrind", "--demangle=no", "--callgrind-out-file=profile"];
        let args = [&tool[..], &[&program, "hook", "--trusted"]].concat();
        project.job(binary(), &args[tool.len() + 1..], &payload).run();
        project.job("valgrind", &args, &payload).run();
        let profile = fs::read_to_string(project.root.join("profile")).expect("valgrind wrote it");
        for (_, [start, name]) in function.captures_iter(&profile).map(|found| found.extract()) {
            names.insert(format!("  .text*.{start}{}\n", hash.replace_all(name, "*")));
        }
    }
    assert!(!names.is_empty(), "the binary has no symbols");
    let script = format!("{HEAD}{}) }} }} INSERT BEFORE .text;\n", String::from_iter(names));
    fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/hot.ld"), script).expect("it is writable");
}
