//! The tests on the files that a call touches.

use super::judge::Judge;
use super::world::Facts;
use crate::base::path::{self, Wildcard};
use crate::compile::model::{Changes, PathGlobs, PathTest, Views};
use crate::shell::{Access, Command, Touch, UNKNOWN};
use crate::source::Zone;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

/// The system's temporary folders, beside the one that the environment names.
const TEMP_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

/// Where a call stands in the file system. Everything is looked up when it is first needed.
pub struct Places<'a> {
    pub facts: &'a dyn Facts,
    pub cwd: &'a str,
    root: OnceCell<String>,
    home: OnceCell<String>,
    temps: OnceCell<Vec<String>>,
    targets: RefCell<BTreeMap<Spelling, Rc<Target>>>,
}

/// A path by its address, whether a final link is followed, and whether it is a glob.
type Spelling = (*const str, bool, bool);

/// A path as far as it is fixed, and the glob or unknown part after that.
pub struct Target {
    /// As it is spelt, and with links followed. Both are empty if no folder is known.
    spelt: String,
    real: String,
    tail: String,
}

impl Target {
    /// The fixed part as it is spelt and, if that differs, as it really is.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        [&*self.spelt].into_iter().chain((self.real != self.spelt).then_some(&*self.real))
    }

    /// The whole path, from one spelling of the fixed part.
    fn below(&self, fixed: &str) -> String {
        if self.tail.is_empty() { fixed.into() } else { path::join(fixed, &self.tail) }
    }

    fn is_unknown(&self) -> bool {
        self.tail.contains(UNKNOWN)
    }
}

impl<'a> Places<'a> {
    pub fn new(facts: &'a dyn Facts, cwd: &'a str) -> Self {
        Places {
            facts,
            cwd,
            root: OnceCell::new(),
            home: OnceCell::new(),
            temps: OnceCell::new(),
            targets: RefCell::default(),
        }
    }

    /// The root of the checkout or worktree that the agent works in.
    pub fn root(&self) -> &str {
        self.root.get_or_init(|| {
            self.facts
                .root_of(&self.facts.real(self.cwd))
                .unwrap_or_else(|| self.facts.project().into())
        })
    }

    fn home(&self) -> &str {
        self.home.get_or_init(|| self.facts.real(self.facts.home()))
    }

    fn temps(&self) -> &[String] {
        self.temps.get_or_init(|| {
            TEMP_FOLDERS
                .into_iter()
                .chain([self.facts.temp()])
                .map(|dir| self.facts.real(dir))
                .collect()
        })
    }

    /// A path for a message or a program's argument: from the root, and never like an option.
    pub fn shown(&self, path: &str) -> String {
        match path::below(path, self.root()) {
            Some("") => ".".into(),
            Some(inside) if inside.starts_with('-') => format!("./{inside}"),
            inside => inside.unwrap_or(path).into(),
        }
    }

    pub fn target(&self, access: &Access, command: &Command) -> Rc<Target> {
        // Deleting a link removes the link; reading or writing goes through it.
        let follows = access.touch != Touch::Deletes
            || access.path.ends_with('/')
            || access.path.ends_with('.');
        let resolve = || {
            // Wildcards in the name of the working folder are not the command's.
            let fixed = path::below(access.path, command.cwd)
                .map_or(0, |rest| access.path.len() - rest.len());
            let wild = access.path[fixed..]
                .find(['*', '?', '['])
                .filter(|_| access.glob)
                .map(|at| fixed + at);
            let open = access.path.find(UNKNOWN).into_iter().chain(wild).min();
            let (base, tail) = match open.map(|open| access.path[..open].rfind('/')) {
                None => (access.path, ""),
                Some(Some(slash)) if access.path[slash..].split('/').all(|part| part != "..") => {
                    (&access.path[..=slash], access.path[slash + 1..].trim_end_matches('/'))
                }
                Some(_) => {
                    return Target {
                        spelt: String::new(),
                        real: String::new(),
                        tail: UNKNOWN.into(),
                    };
                }
            };
            let (dir, name) = path::split(base);
            let real = if follows || open.is_some() {
                self.facts.real(base)
            } else {
                path::join(&self.facts.real(dir), name)
            };
            Target { spelt: path::normalize(base), real, tail: tail.replace("[^", "[!") }
        };
        self.targets
            .borrow_mut()
            .entry((access.path, follows, access.glob))
            .or_insert_with(|| resolve().into())
            .clone()
    }

    /// The nearest place that holds the target. A tie goes to the one named first here.
    fn zone(&self, target: &Target) -> Option<Zone> {
        let project = self.facts.root_of(&target.real);
        // The other places need looking up only if one of them could lie inside the project.
        let mut others = TEMP_FOLDERS.into_iter().chain([self.facts.temp(), self.facts.home()]);
        let is_alone = project
            .as_ref()
            .is_some_and(|root| others.all(|other| path::below(other, root).is_none()));
        let (temps, home) = if is_alone { (&[][..], "") } else { (self.temps(), self.home()) };
        let roots = temps.iter().map(|root| (Zone::Temp, &**root));
        let roots = roots
            .chain(project.as_deref().map(|root| (Zone::Project, root)))
            .chain([(Zone::Home, home)]);
        let (zone, rest) = roots
            .filter_map(|(zone, root)| Some((zone, path::below(&target.real, root)?)))
            .min_by_key(|(_, rest)| rest.len())
            .unwrap_or((Zone::System, &target.real));
        // An unknown name right below a place may be empty, or lead anywhere.
        let first = target.tail.split('/').next().unwrap_or("");
        let is_open =
            first.starts_with(UNKNOWN) && first.trim_matches([UNKNOWN, '*', '.']).is_empty();
        (!rest.is_empty() || !is_open).then_some(zone)
    }

    fn covers(&self, target: &Target, zone: Zone) -> bool {
        let covers = |root: &str| match (path::below(root, &target.real), &*target.tail) {
            (None, _) => false,
            (Some(_), "" | "*" | "**" | "**/*") => true,
            (Some(rest), glob) => {
                let glob = Wildcard::new(glob);
                !rest.is_empty() && path::ancestors(rest).any(|part| glob.matches(part))
            }
        };
        match zone {
            Zone::Project => {
                covers(self.facts.project())
                    || covers(self.root())
                    || self.facts.root_of(&target.real).is_some_and(|root| covers(&root))
            }
            Zone::System => covers("/"),
            Zone::Temp => self.temps().iter().any(|root| covers(root)),
            Zone::Home => covers(self.home()),
        }
    }

    /// Calls `test` with `path` as each kind of glob sees it. A folder above the checkout or
    /// home stands for all of it.
    fn with_views<T>(&self, path: &str, as_folder: bool, test: impl FnOnce(&Views) -> T) -> T {
        let root = self.facts.root_of(path);
        let inside = |root: &str| {
            path::below(path, root)
                .or((as_folder && path::below(root, path).is_some()).then_some(""))
        };
        let in_home = inside(self.facts.home()).or_else(|| inside(self.home()));
        let in_variable = |name: &str| {
            let folder = path::from_os(self.facts.env(name).filter(|dir| !dir.is_empty())?);
            inside(&folder).or_else(|| inside(&self.facts.real(&folder)))
        };
        test(&Views {
            in_variable: &in_variable,
            absolute: path,
            in_checkout: inside(root.as_deref().unwrap_or(self.facts.project())),
            in_home,
        })
    }

    pub fn is_named(&self, path: &str, globs: &PathGlobs) -> bool {
        self.with_views(path, false, |views| globs.matches(views))
    }

    /// The path that the access touches and the globs name, if there is one.
    fn named(&self, access: &Access, target: &Target, globs: &PathGlobs) -> Option<String> {
        let mut paths: Vec<String> = target.spellings().map(String::from).collect();
        if !target.tail.is_empty() {
            paths = self.facts.find(&target.real, &target.tail);
            paths.push(path::join(&target.spelt, &target.tail));
        }
        let direct = paths.iter().find(|path| self.is_named(path, globs)).cloned();
        let holds_a_match = |folder: &String| {
            let look_inside =
                || self.facts.find(folder, "**/*").iter().any(|path| self.is_named(path, globs));
            self.with_views(folder, true, |views| globs.lie_below(views))
                .unwrap_or_else(look_inside)
        };
        // What `**` found has been looked through already.
        let folders = paths.into_iter().filter(|_| {
            access.touch == Touch::Deletes && access.recursive && !target.tail.contains("**")
        });
        direct.or_else(|| folders.take(100).find(holds_a_match))
    }

    /// Whether the globs name all that the access touches, as an exception must.
    fn is_wholly_named(&self, access: &Access, target: &Target, globs: &PathGlobs) -> bool {
        if target.real.is_empty() {
            // Wherever it lies, its last name may be known.
            let name = path::split(access.path.trim_end_matches('/')).1;
            return !name.contains(UNKNOWN) && self.is_named(&format!("/{UNKNOWN}/{name}"), globs);
        }
        // What is lost through a link is what it leads to.
        let counts = |path: &&str| access.touch != Touch::Deletes || *path == target.real;
        let mut spellings = target.spellings().filter(counts).filter(|path| !path.is_empty());
        spellings.any(|path| self.is_named(&target.below(path), globs))
    }

    /// Whether the target holds work that git neither ignores nor can restore. `None` if git
    /// cannot say.
    fn is_unsaved(&self, target: &Target) -> Option<bool> {
        let (facts, real) = (self.facts, &*target.real);
        if !self.listed(target, Changes::Changed)?.is_empty() {
            return Some(true);
        }
        // The repository around a submodule, clone or worktree knows nothing of its work.
        let (whole, (folder, name)) =
            (matches!(&*target.tail, "" | "*" | "**/*"), path::split(real));
        if name == ".git" {
            return Some(whole && !facts.ignored(folder));
        }
        let mut nested = if whole { facts.find(real, "*/.git") } else { Vec::new() };
        nested.extend(Some(path::join(real, ".git")).filter(|own| whole && facts.exists(own)));
        Some(nested.iter().map(|git| path::split(git).0).any(|root| {
            // An ignored clone is a build's download; an ignored worktree is not.
            (facts.root_of(root).as_deref() == Some(root) || !facts.ignored(root))
                && facts.listed(root, Changes::Changed).is_none_or(|files| !files.is_empty())
        }))
    }

    /// The files of a git list that are the target or lie below it.
    fn listed(&self, target: &Target, which: Changes) -> Option<Vec<String>> {
        // Asking the folder above shows a nested repository as the untracked thing that it is.
        let list = self.facts.listed(
            if target.tail.is_empty() { path::split(&target.real).0 } else { &target.real },
            which,
        )?;
        let glob = Wildcard::new(&target.tail.replace(UNKNOWN, "*"));
        let selected = |rest: &str| {
            target.tail.is_empty()
                || path::ancestors(rest).any(|part| part == target.tail || glob.matches(part))
        };
        let near = list[list.partition_point(|file| *file < target.real)..]
            .iter()
            .take_while(|file| file.starts_with(&target.real));
        Some(
            near.filter(|file| {
                path::below(file, &target.real).is_some_and(selected) && self.facts.exists(file)
            })
            .take(1)
            .cloned()
            .collect(),
        )
    }

    pub fn is_tracked(&self, path: &str) -> bool {
        let target =
            Target { spelt: String::new(), real: self.facts.real(path), tail: String::new() };
        self.listed(&target, Changes::Tracked).is_some_and(|files| !files.is_empty())
    }

    /// The path that passed `test`, if the access does. `except` is set under `not`.
    fn passes(
        &self,
        access: &Access,
        target: &Target,
        test: &PathTest,
        except: bool,
    ) -> Option<String> {
        let is = |wanted: Option<bool>, actual: &dyn Fn() -> bool| {
            wanted.is_none_or(|wanted| wanted == actual())
        };
        let (facts, placed, unknown) = (self.facts, !target.real.is_empty(), target.is_unknown());
        let exists = || {
            placed
                && if target.tail.is_empty() || unknown {
                    facts.exists(&target.real)
                } else {
                    !facts.find(&target.real, &target.tail).is_empty()
                }
        };
        let mut passes = is(test.recursive, &|| access.recursive)
            && is(test.globbed, &|| access.glob)
            && is(test.unknown, &|| unknown)
            && test.within.as_ref().is_none_or(|zones| {
                placed && self.zone(target).is_some_and(|zone| zones.contains(&zone))
            })
            && test.covers.as_ref().is_none_or(|zones| {
                !unknown && zones.iter().any(|zone| self.covers(target, *zone))
            });
        let path = match &test.globs {
            Some(globs) if passes && !except && !unknown => self.named(access, target, globs)?,
            Some(globs) if !(passes && except && self.is_wholly_named(access, target, globs)) => {
                return None;
            }
            _ if placed => target.below(&target.spelt),
            _ => access.path.into(),
        };
        let is_unsaved = || {
            placed && facts.exists(&target.real) && self.is_unsaved(target).unwrap_or_else(exists)
        };
        let (slow, quick): (Vec<&PathTest>, Vec<&PathTest>) =
            test.not.iter().partition(|inner| inner.needs_git());
        passes = passes
            && quick.iter().all(|inner| self.passes(access, target, inner, !except).is_none())
            && is(test.exists, &exists)
            && test.lines.is_none_or(|least| {
                !unknown
                    && facts.read(&path).is_some_and(|text| text.lines().count() as u64 >= least)
            })
            && is(test.unsaved, &is_unsaved)
            && is(test.tracked, &|| {
                placed
                    && self.listed(target, Changes::Tracked).is_some_and(|files| !files.is_empty())
            })
            && is(test.ignored, &|| {
                placed && facts.ignored(&target.below(&target.real).replace(UNKNOWN, "x"))
            })
            && slow.iter().all(|inner| self.passes(access, target, inner, !except).is_none());
        passes.then_some(path)
    }
}

impl Judge<'_, '_, '_> {
    /// Which of the command's files, from the `first` on, passes `test`.
    pub fn path(&mut self, touch: Touch, test: &PathTest, first: usize) -> Option<usize> {
        let (command, places) = (self.command()?, &self.call.places);
        let accesses = command.accesses.iter().enumerate().skip(first);
        let (at, path) =
            accesses.filter(|(_, access)| access.touch == touch).find_map(|(at, access)| {
                Some((at, places.passes(access, &places.target(access, command), test, false)?))
            })?;
        self.capture("path", &places.shown(&path));
        Some(at)
    }

    /// The path that facts are about: the one captured, the tool's file, or the command's folder.
    pub fn subject_path(&self) -> String {
        let places = &self.call.places;
        match (self.captured("path"), self.command()) {
            (Some(path), _) => path::normalize(&path::join(places.root(), path)),
            (None, Some(command)) if !self.view.read.is_shell => {
                path::normalize(command.accesses[0].path)
            }
            (None, command) => command.map_or(places.cwd, |command| command.cwd).into(),
        }
    }
}
