//! The tests that ask for facts: `exists`, `git`, `files` and `fails`.

use super::judge::Judge;
use crate::base::path::{self, Wildcard};
use crate::compile::model::{Changes, Files, Git};
use crate::compile::template::Template;
use crate::shell::UNKNOWN;
use std::collections::BTreeMap;

/// `files` starts from at most this many files, keeps this many, and names this many.
const MAX_SOURCES: usize = 200;
const MAX_KEPT: usize = 200;
const MAX_NAMED: usize = 10;

fn listing(items: &[String]) -> String {
    let named = items[..items.len().min(MAX_NAMED)].join(", ");
    if items.len() > MAX_NAMED {
        format!("{named} and {} more", items.len() - MAX_NAMED)
    } else {
        named
    }
}

impl Judge<'_, '_, '_> {
    /// The existing paths that `glob` matches from `dir`. Placeholders in it are literal.
    fn expand(&self, dir: &str, glob: &Template) -> Vec<String> {
        let facts = self.call.places.facts;
        let glob = glob.render(|name| glob::Pattern::escape(&self.placeholder(name)));
        let (dir, glob) =
            glob.strip_prefix("~/").map_or((dir, &*glob), |rest| (facts.home(), rest));
        let (fixed, tail) = path::split_glob(glob);
        let base = path::normalize(&path::join(dir, fixed));
        if tail.is_empty() {
            return if facts.exists(&base) { vec![base] } else { Vec::new() };
        }
        // A search at any depth goes by git's lists, which leave out dependencies and build output.
        let lists = tail
            .contains("**")
            .then(|| [Changes::Tracked, Changes::Changed].map(|which| facts.listed(&base, which)));
        let Some([Some(tracked), Some(changed)]) = lists else { return facts.find(&base, tail) };
        let literal = tail
            .split(['*', '?', '/'])
            .filter(|part| !part.contains(['[', ']']))
            .max_by_key(|part| part.len())
            .unwrap_or("");
        let wildcard = Wildcard::new(tail);
        let matches = |file: &&String| {
            file.contains(literal)
                && path::below(file, &base).is_some_and(|rest| wildcard.matches(rest))
                && facts.exists(file)
        };
        tracked.iter().chain(changed.iter()).filter(matches).take(MAX_KEPT).cloned().collect()
    }

    /// The folder that the command acts on, or that holds the tool's file.
    fn folder(&self) -> Option<String> {
        let dir = match self.command() {
            Some(command) if !self.view.read.is_shell => path::split(command.accesses[0].path).0,
            command => command.map_or(self.call.places.cwd, |command| command.cwd),
        };
        (!dir.contains(UNKNOWN)).then(|| self.call.places.facts.real(dir))
    }

    pub fn exists(&mut self, globs: &[Template]) -> bool {
        let Some(folder) = self.folder() else { return false };
        let facts = self.call.places.facts;
        let root = facts
            .root_of(&folder)
            .or_else(|| Some(facts.head(&folder)?.root))
            .unwrap_or_else(|| folder.clone());
        let mut folders = path::ancestors(&folder).take_while(|dir| dir.len() >= root.len());
        folders.any(|dir| globs.iter().any(|glob| !self.expand(dir, glob).is_empty()))
    }

    pub fn git(&mut self, test: &Git) -> bool {
        let places = &self.call.places;
        let path = match &test.path {
            Some(template) => path::normalize(&path::join(
                self.command().map_or(places.cwd, |command| command.cwd),
                &self.render(template),
            )),
            None => self.subject_path(),
        };
        if path.contains(UNKNOWN) {
            return false;
        }
        let (facts, is) = (places.facts, |wanted: Option<bool>, actual: bool| {
            wanted.is_none_or(|wanted| wanted == actual)
        });
        let head = facts.head(&path).unwrap_or_default();
        let branch = head.branch.as_deref();
        if !(is(test.default_branch, head.on_default_branch)
            && is(test.worktree, head.linked_worktree))
            || test
                .branch
                .as_ref()
                .is_some_and(|globs| !branch.is_some_and(|branch| globs.matches(branch)))
            || test.tracked.is_some_and(|wanted| wanted != places.is_tracked(&path))
            || test.ignored.is_some_and(|wanted| wanted != facts.ignored(&path))
        {
            return false;
        }
        if let Some(wanted) = test.dirty {
            match facts.listed(&path, Changes::Changed) {
                None if !head.root.is_empty() => return self.assume("git gave no status".into()),
                changed if wanted == changed.as_ref().is_none_or(|files| files.is_empty()) => {
                    return false;
                }
                _ => {}
            }
        }
        if let Some((least, most)) = test.behind {
            let behind = facts.behind(&path).unwrap_or(0);
            self.capture("behind", &behind.to_string());
            if !(least..=most).contains(&behind) {
                return false;
            }
        }
        self.capture("branch", branch.unwrap_or(""));
        true
    }

    pub fn files(&mut self, test: &Files) -> bool {
        let Some(folder) = self.folder() else { return false };
        let (places, facts) = (&self.call.places, self.call.places.facts);
        let root = facts.head(&folder).map_or_else(|| places.root().into(), |head| head.root);
        let relative = |file: &str| path::below(file, &root).unwrap_or(file).to_owned();
        let lists: Vec<_> =
            test.changes.iter().filter_map(|which| facts.listed(&folder, *which)).collect();
        let found: Vec<String> =
            test.globs.iter().flat_map(|glob| self.expand(&root, glob)).collect();
        let sources = lists.iter().flat_map(|list| list.iter()).chain(&found);
        let sources = sources
            .filter(|file| test.only.as_ref().is_none_or(|globs| places.is_named(file, globs)));
        let mut files: Vec<String> = Vec::new();
        for source in sources.take(MAX_SOURCES) {
            self.capture("path", &relative(source));
            let mapped = test.map.iter().flat_map(|glob| self.expand(&root, glob));
            for file in
                mapped.chain((test.map.is_empty() && facts.exists(source)).then(|| source.clone()))
            {
                if files.len() < MAX_KEPT && !files.contains(&file) {
                    files.push(file);
                }
            }
            self.found.captures.pop();
        }
        if let Some(pattern) = &test.containing {
            let elsewhere = test.unless_in.as_ref().map(|text| self.render(text));
            let mut groups: BTreeMap<&str, Vec<String>> = BTreeMap::new();
            files.retain(|file| {
                let text = facts.read(file).unwrap_or_default();
                let mut matches = pattern.find_all(
                    &text,
                    if pattern.groups.is_empty() && elsewhere.is_none() { 1 } else { MAX_KEPT },
                );
                let part =
                    |span: &std::ops::Range<usize>| text.get(span.clone()).unwrap_or("").trim();
                matches.retain(|found| {
                    elsewhere
                        .as_ref()
                        .is_none_or(|elsewhere| !elsewhere.contains(part(&found.span)))
                });
                for (name, span) in matches.iter().flat_map(|found| &found.groups) {
                    let values = groups.entry(name).or_default();
                    values.extend(
                        (!values.iter().any(|value| value == part(span)))
                            .then(|| part(span).into()),
                    );
                }
                !matches.is_empty()
            });
            groups.iter().for_each(|(name, values)| self.capture(name, &listing(values)));
        }
        self.capture(
            &test.name,
            &listing(&files.iter().map(|file| relative(file)).collect::<Vec<_>>()),
        );
        !files.is_empty()
    }

    pub fn fails(&mut self, argv: &[Template], timeout_ms: u64) -> bool {
        let argv: Vec<String> = argv.iter().map(|word| self.render(word)).collect();
        if argv.iter().any(|word| word.contains(UNKNOWN)) {
            return false;
        }
        if !self.shared.programs.contains_key(&argv) {
            let (world, started) = (&mut self.shared.world, std::time::Instant::now());
            world.memory.release();
            let answer = world.runner.fails(&argv, self.call.places.root(), timeout_ms);
            self.shared.micros += started.elapsed().as_micros() as u64;
            self.shared.programs.insert(argv.clone(), answer);
        }
        match self.shared.programs[&argv].clone() {
            Ok(output) => output.map(|output| self.capture("output", &output)).is_some(),
            Err(cause) => self.assume(format!(
                "the program `{}` of the rule `{}` {cause}",
                argv[0], self.rule.id
            )),
        }
    }
}
