//! The tests that ask for facts: `exists`, `git`, `files` and `fails`.

use super::judge::Judge;
use crate::base::path::{self, Wildcard};
use crate::base::pattern::Pattern;
use crate::base::text;
use crate::compile::model::{Changes, Files, Git};
use crate::compile::template::Template;
use crate::shell::UNKNOWN;
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::Range;

/// `files` starts from at most this many files, and keeps this many.
const MAX_SOURCES: usize = 200;
const MAX_KEPT: usize = 200;

/// The pieces of a glob that every match holds. Those after a `[` are not looked at.
fn literals(glob: &str) -> impl Iterator<Item = &str> {
    let plain = glob.split('[').next().unwrap_or(glob);
    plain.split(['*', '?', '/']).filter(|piece| !matches!(*piece, "" | "." | ".." | "~"))
}

impl Judge<'_, '_, '_> {
    /// The existing paths that a glob matches from `dir`. Placeholders in it are literal.
    fn search_files(&self, dir: &str, template: &Template) -> Vec<String> {
        let facts = self.call.places.facts;
        let glob = template.render(|name| glob::Pattern::escape(&self.placeholder(name)));
        let (dir, glob) =
            glob.strip_prefix("~/").map_or((dir, &*glob), |rest| (facts.home(), rest));
        let (fixed, tail) = path::split_glob(glob);
        let base = path::normalize(&path::join(dir, fixed));
        if tail.is_empty() {
            return if facts.exists(&base) { vec![base] } else { Vec::new() };
        }
        // A search at any depth goes by git's lists, which leave out dependencies and build output.
        let narrowed = || {
            let blank = template.render(|_| "*".into());
            facts.holding(&base, &Vec::from_iter(literals(path::split_glob(&blank).1)))
        };
        let Some(candidates) = tail.contains("**").then(narrowed).flatten() else {
            return facts.find(&base, tail);
        };
        let wildcard = LazyCell::new(|| Wildcard::new(tail));
        let name = literals(path::split(tail).1).next();
        let matches = |file: &&String| {
            name.is_none_or(|name| file.contains(name))
                && path::below(file, &base).is_some_and(|rest| wildcard.matches(rest))
                && facts.exists(file)
        };
        candidates.iter().filter(matches).take(MAX_KEPT).cloned().collect()
    }

    fn expand(&self, dir: &str, globs: &[Template]) -> Vec<String> {
        globs.iter().flat_map(|glob| self.search_files(dir, glob)).collect()
    }

    /// The folder that the command acts on, or that holds the tool's file.
    fn folder(&self) -> Option<String> {
        let dir = match self.command() {
            Some(command) if !self.view.read.is_shell => path::split(command.accesses[0].path).0,
            command => command.map_or(self.call.places.cwd, |command| command.cwd),
        };
        (!dir.contains(UNKNOWN)).then(|| self.call.places.facts.real(dir))
    }

    /// What `globs` match from `folder`, or else from the nearest folder above it in the checkout.
    fn nearest(&self, folder: &str, globs: &[Template]) -> Option<Vec<String>> {
        let facts = self.call.places.facts;
        let root = facts.head(folder).map(|head| head.root).or_else(|| facts.root_of(folder));
        let least = root.map_or(folder.len(), |root| root.len());
        let folders = path::ancestors(folder).take_while(|dir| dir.len() >= least);
        folders.map(|dir| self.expand(dir, globs)).find(|found| !found.is_empty())
    }

    pub fn exists(&mut self, globs: &[Template]) -> bool {
        self.folder().and_then(|folder| self.nearest(&folder, globs)).is_some()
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
        let lists: Vec<_> =
            test.changes.iter().filter_map(|which| facts.listed(&folder, *which)).collect();
        let found = if test.nearest {
            self.nearest(&folder, &test.globs).unwrap_or_default()
        } else {
            self.expand(&root, &test.globs)
        };
        let sources = lists.iter().flat_map(|list| list.iter()).chain(&found);
        let sources = sources
            .filter(|file| test.only.as_ref().is_none_or(|globs| places.is_named(file, globs)));

        let mut files: Vec<String> = Vec::new();
        for source in sources.take(MAX_SOURCES) {
            self.capture("path", path::below(source, &root).unwrap_or(source));
            let mapped = self.expand(&root, &test.map).into_iter();
            let itself = (test.map.is_empty() && facts.exists(source)).then(|| source.clone());
            for file in mapped.chain(itself) {
                if files.len() < MAX_KEPT && !files.contains(&file) {
                    files.push(file);
                }
            }
            self.found.captures.pop();
        }
        if let Some(pattern) = &test.containing {
            let elsewhere = test.unless_in.as_ref().map(|text| self.render(text));
            self.keep_containing(&mut files, pattern, elsewhere.as_deref());
        }
        let shown: Vec<String> = files.iter().map(|file| places.shown(file)).collect();
        self.capture_list(&test.name, shown.iter().map(String::as_str));
        !files.is_empty()
    }

    /// Keeps the files with a match that `elsewhere` lacks, and lists what the groups caught.
    fn keep_containing(
        &mut self,
        files: &mut Vec<String>,
        pattern: &Pattern,
        elsewhere: Option<&str>,
    ) {
        let limit = if pattern.groups.is_empty() && elsewhere.is_none() { 1 } else { MAX_KEPT };
        let mut groups: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        files.retain(|file| {
            let text = self.call.places.facts.read(file).unwrap_or_default();
            let text = text::without_bom(&text).replace("\r\n", "\n");
            let part = |span: &Range<usize>| text.get(span.clone()).unwrap_or("").trim();
            let mut matches = pattern.find_all(&text, limit);
            matches
                .retain(|found| elsewhere.is_none_or(|there| !there.contains(part(&found.span))));
            for (name, span) in matches.iter().flat_map(|found| &found.groups) {
                groups.entry(name).or_default().push(part(span).into());
            }
            !matches.is_empty()
        });
        for (name, values) in &groups {
            self.capture_list(name, values.iter().map(String::as_str));
        }
    }

    pub fn fails(&mut self, argv: &[Template], timeout_ms: u64) -> bool {
        let words = |word: &Template| {
            if word.lone_name() == Some("args") {
                return self.args();
            }
            let items = word.lone_name().map(|name| self.items(name));
            items.filter(|items| !items.is_empty()).unwrap_or_else(|| vec![self.render(word)])
        };
        let argv: Vec<String> = argv.iter().flat_map(words).collect();
        if argv.is_empty() || argv.iter().any(|word| word.contains(UNKNOWN)) {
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
