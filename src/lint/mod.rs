//! Diagnostics beyond those of the compiler: failing examples, and rules that will misbehave.

pub mod examples;
pub mod render;

use crate::compile::Compiled;
use crate::source::Problem;

/// All problems in the user's and the project's files, in the order of the files.
pub fn check(compiled: &Compiled) -> Vec<Problem> {
    let (image, mut problems) = (compiled.image(), compiled.problems.clone());
    problems
        .extend(examples::own_rules(compiled).flat_map(|authored| examples::run(&image, authored)));
    problems.sort_by(|a, b| (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column)));
    problems
}
