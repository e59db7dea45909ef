//! The facts of this machine, each read at most once.

use super::git;
use crate::base::checkout::Checkout;
use crate::base::dirs;
use crate::base::path::{self, Wildcard};
use crate::compile::model::Changes;
use crate::engine::{Facts, Head, files_holding};
use crate::source::Project;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::rc::Rc;
use std::{env, fs};

/// The most directory entries that the globs of one call look at.
const MAX_VISITS: usize = 100_000;
/// The most bytes of a file that are read.
const MAX_READ: u64 = 8 << 20;
/// The most times that one call starts git.
const MAX_GIT_RUNS: usize = 64;
/// Once in so many looks for a link, the folder is listed, up to as many entries.
const MANY_LOOKS: usize = 997;
/// A cache that reaches this size starts again, so that a long replay needs no more memory.
const MAX_CACHED: usize = 4096;

struct Cache<K, V>(RefCell<BTreeMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(RefCell::default())
    }
}

impl<V: Clone> Cache<String, V> {
    fn get(&self, key: &str, compute: impl FnOnce() -> V) -> V {
        if let Some(value) = self.0.borrow().get(key) {
            return value.clone();
        }
        let (value, mut all) = (compute(), self.0.borrow_mut());
        if all.len() >= MAX_CACHED {
            all.clear();
        }
        all.entry(key.into()).or_insert(value).clone()
    }
}

#[derive(Default)]
pub struct Live {
    project: Project,
    home: String,
    temp: String,
    /// Counted apart for globs with `**`, so that one deep search cannot starve the others.
    visits: [Cell<usize>; 2],
    git_runs: Cell<usize>,
    looks: Cell<usize>,
    without_links: RefCell<BTreeSet<String>>,
    real: Cache<String, Option<String>>,
    checkouts: Cache<String, Option<Rc<Checkout>>>,
    found: Cache<String, Vec<String>>,
    heads: Cache<String, Head>,
    lists: [Cache<String, Option<Rc<[String]>>>; 4],
    holding: Cache<String, Option<Rc<[String]>>>,
    behind: Cache<String, Option<u64>>,
    ignored: Cache<String, bool>,
}

impl Live {
    pub fn new(project: &Project) -> Live {
        let temp = path::normalize(&path::from_os(env::temp_dir()));
        Live {
            project: project.clone(),
            home: path::from_os(dirs::home()),
            temp,
            ..Live::default()
        }
    }

    /// Renews the limits, for the next call of a replay.
    pub fn next_call(&self) {
        self.visits.iter().for_each(|visits| visits.set(0));
        self.git_runs.set(0);
    }

    /// The checkouts that hold `path`, nearest first.
    fn checkouts<'a>(&'a self, path: &'a str) -> impl Iterator<Item = Rc<Checkout>> + 'a {
        path::ancestors(path)
            .filter(|dir| !dir.is_empty())
            .filter_map(|dir| self.checkouts.get(dir, || Checkout::at(dir).map(Rc::new)))
    }

    fn checkout(&self, path: &str) -> Option<Rc<Checkout>> {
        self.checkouts(&self.real(path)).next()
    }

    /// Whether an entry of `dir` needs a look. Where a call names very many files, their folder is
    /// soon listed instead.
    fn may_hold_links(&self, dir: &str) -> bool {
        if self.without_links.borrow().contains(dir) {
            return false;
        }
        let is_plain = |(number, entry): (usize, io::Result<fs::DirEntry>)| {
            number < MANY_LOOKS
                && entry.and_then(|it| it.file_type()).is_ok_and(|it| !it.is_symlink())
        };
        self.looks.update(|looks| (looks + 1) % MANY_LOOKS);
        if self.looks.get() == 0 && fs::read_dir(dir).is_ok_and(|all| all.enumerate().all(is_plain))
        {
            self.without_links.borrow_mut().insert(dir.into());
        }
        true
    }

    fn may_run_git(&self) -> Option<()> {
        (self.git_runs.replace(self.git_runs.get() + 1) < MAX_GIT_RUNS).then_some(())
    }
}

impl Facts for Live {
    fn env(&self, name: &str) -> Option<String> {
        env::var(name).ok()
    }

    fn which(&self, program: &str) -> bool {
        which::which(program).is_ok()
    }

    fn home(&self) -> &str {
        &self.home
    }

    fn temp(&self) -> &str {
        &self.temp
    }

    fn project(&self) -> &str {
        &self.project.root
    }

    fn root_of(&self, path: &str) -> Option<String> {
        let inside = path::below(path, &self.project.root).is_some();
        let mut nearer = self
            .checkouts(path)
            .take_while(|checkout| !inside || checkout.root.len() > self.project.root.len());
        let worktree = (path != self.project.root)
            .then(|| nearer.find(|checkout| checkout.common == self.project.repository))
            .flatten();
        worktree
            .map(|checkout| checkout.root.clone())
            .or_else(|| inside.then(|| self.project.root.clone()))
    }

    fn real(&self, path: &str) -> String {
        // No system takes a longer path, so there is no link in it to follow.
        if path.len() > 4096 || path == self.project.root {
            return path::normalize(path);
        }
        let resolve =
            |known: &str| self.real.get(known, || fs::canonicalize(known).ok().map(path::from_os));
        let mut rest = path::below(path, &self.project.root).unwrap_or(path).split('/');
        // Most paths lie in the project, whose own path is real, and pass through no link.
        let mut real = if path::below(path, &self.project.root).is_some() {
            self.project.root.clone()
        } else {
            format!("{}/", rest.next().unwrap_or(""))
        };
        let mut exists = true;
        for part in rest.filter(|part| !matches!(*part, "" | ".")) {
            if part == ".." {
                (real, exists) = (path::normalize(&path::join(&real, part)), true);
                continue;
            }
            real = path::join(&real, part);
            match (exists && self.may_hold_links(path::split(&real).0))
                .then(|| fs::symlink_metadata(&real))
            {
                Some(Ok(entry)) if entry.is_symlink() => {
                    // A link to a file that does not exist yet is still followed by a write.
                    let target = || {
                        Some(path::normalize(&path::join(
                            path::split(&real).0,
                            &path::from_os(fs::read_link(&real).ok()?),
                        )))
                    };
                    real = resolve(&real).or_else(target).unwrap_or_else(|| real.clone());
                }
                Some(Err(_)) => exists = false,
                _ => {}
            }
        }
        real
    }

    fn exists(&self, path: &str) -> bool {
        fs::symlink_metadata(path).is_ok()
    }

    fn find(&self, dir: &str, glob: &str) -> Vec<String> {
        self.found.get(&[dir, glob].join("\0"), || {
            let depth = if glob.contains("**") { usize::MAX } else { glob.split('/').count() };
            let walk = walkdir::WalkDir::new(dir)
                .min_depth(1)
                .max_depth(depth)
                .sort_by_file_name()
                .into_iter();
            let outside_git = walk.filter_entry(|entry| {
                entry
                    .path()
                    .parent()
                    .is_none_or(|parent| entry.depth() == 1 || !parent.ends_with(".git"))
            });
            let visits = &self.visits[usize::from(depth == usize::MAX)];
            let within_limit =
                outside_git.take_while(|_| visits.replace(visits.get() + 1) < MAX_VISITS);
            let (wildcard, hidden_too) =
                (Wildcard::new(glob), glob.starts_with('.') || glob.contains("**"));
            let matches =
                |rest: &str| wildcard.matches(rest) && (hidden_too || !rest.starts_with('.'));
            within_limit
                .flatten()
                .map(|entry| path::from_os(entry.path()))
                .filter(|found| path::below(found, dir).is_some_and(matches))
                .collect()
        })
    }

    fn read(&self, path: &str) -> Option<String> {
        let mut bytes = Vec::new();
        fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        fs::File::open(path).ok()?.take(MAX_READ).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into())
    }

    fn head(&self, path: &str) -> Option<Head> {
        let checkout = self.checkout(path)?;
        Some(self.heads.get(&checkout.root, || git::head(&checkout)))
    }

    fn behind(&self, path: &str) -> Option<u64> {
        let checkout = self.checkout(path)?;
        self.behind.get(&checkout.root, || self.may_run_git().and_then(|()| git::behind(&checkout)))
    }

    fn listed(&self, path: &str, which: Changes) -> Option<Rc<[String]>> {
        let checkout = self.checkout(path)?;
        self.lists[which as usize].get(&checkout.root, || {
            self.may_run_git().and_then(|()| git::list(&checkout, which)).map(Rc::from)
        })
    }

    fn holding(&self, path: &str, pieces: &[&str]) -> Option<Rc<[String]>> {
        let root = &self.checkout(path)?.root;
        self.holding
            .get(&[root, "\0", &pieces.join("/")].concat(), || files_holding(self, root, pieces))
    }

    fn ignored(&self, path: &str) -> bool {
        let path = self.real(path);
        let ask = || {
            self.checkout(path::split(&path).0)
                .zip(self.may_run_git())
                .is_some_and(|(checkout, ())| git::ignores(&checkout, &path))
        };
        self.ignored.get(&path, ask)
    }
}
