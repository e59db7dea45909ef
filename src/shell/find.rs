//! The expression language of `find`, reduced to globs of what it can select.

use super::walk::Walker;
use super::{Arg, Command, UNKNOWN};

impl<'a> Walker<'a, '_> {
    /// One glob for each starting folder and name test. With no such test, all below the folder.
    pub(super) fn found(&mut self, command: &Command<'a>) -> Vec<Arg<'a>> {
        let mut roots: Vec<Arg> = command
            .operands_from(0)
            .filter(|root| !matches!(root.value, "(" | ")" | "!" | ","))
            .copied()
            .collect();
        if roots.is_empty() {
            roots.push(Arg::text("."));
        }
        let shallow = command
            .flags
            .iter()
            .any(|flag| flag.name == "-maxdepth" && flag.value.is_some_and(|n| n.value == "1"));
        let depth = if shallow { "" } else { "**/" };
        // Tests before `-prune` name what is left out.
        let start =
            command.flags.iter().rposition(|flag| flag.name == "-prune").map_or(0, |at| at + 2);
        let (mut tails, mut negated_until, mut named, mut open) = (Vec::new(), 0, false, false);
        for flag in command.flags.iter().skip(start) {
            let at = flag.at as usize;
            let before =
                |back: usize| at.checked_sub(back).map_or("", |at| command.words[at].value);
            if before(1) == "(" && matches!(before(2), "!" | "-not") && at > negated_until {
                negated_until =
                    at + command.words[at..].iter().take_while(|word| word.value != ")").count();
            }
            let negated = at < negated_until || matches!(before(1), "!" | "-not");
            let pattern = flag.value.map_or("\0", |value| value.value);
            match flag.name {
                "-name" | "-iname" if !negated => tails.push(format!("{depth}{pattern}")),
                "-path" | "-ipath" | "-wholename" if !negated => {
                    let inner = pattern.trim_start_matches("./").trim_start_matches("*/");
                    tails.push(format!("**/{}", inner.replace("/*", "/**/*")));
                }
                "-regex" | "-iregex" if !negated => tails.push(UNKNOWN.into()),
                // An alternative with no name test of its own selects any name.
                "-o" | "-or" if at >= negated_until => {
                    open |= !std::mem::take(&mut named);
                    continue;
                }
                _ => continue,
            }
            named = true;
        }
        if open || !named {
            tails = vec![format!("{depth}*")];
        }
        let mut found = Vec::new();
        for (root, tail) in roots.iter().flat_map(|root| tails.iter().map(move |tail| (root, tail)))
        {
            if !self.spend(size_of::<Arg>()) {
                break;
            }
            let value = self.keep(&[root.value.trim_end_matches('/'), "/", tail].concat());
            found.push(Arg { glob: true, ..root.with(value) });
        }
        found
    }
}
