//! The compiled file: written once, then mapped and decoded only where a call needs it.
//!
//! Layout: magic, the head's length and checksum, the head, one checksum for each block of the
//! body, the body. A block is verified when it is first read, so damage is always noticed and
//! an undamaged call pays only for what it touches.

use super::model::{Rule, Test};
use super::{Compiled, automaton, literals};
use crate::base::pattern::Pattern;
use crate::shell::{Description, Programs};
use crate::source::{Project, Stamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Deref;
use std::rc::Rc;
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: &str = concat!("hookrules ", env!("HOOKRULES_BUILD"));
const BLOCK: usize = 1024;
/// Starts the names in the table of programs that has the project's additions.
pub(super) const PROJECT_PROGRAMS: &str = "+";

/// What holds for a set of rules as a whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub project: Project,
    pub budget: usize,
    /// The budget for the user's own advice, which a project cannot lower.
    pub user_budget: usize,
    pub deny_on_error: bool,
    pub audit: bool,
    /// Whether the project describes programs, so that the user's rules need their own reading.
    pub two_tables: bool,
    /// The digest of the project's entries that need trust, if it has any.
    pub digest: Option<String>,
    /// Whether the user has approved that digest.
    pub approved: bool,
    /// What the user must be told about mistakes in the files.
    pub notices: Vec<String>,
}

/// A list of encoded records: where their offsets start, and how many there are.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Records {
    offsets: usize,
    count: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Head {
    summary: Summary,
    stamps: Vec<Stamp>,
    /// For reads, writes and deletes: whether a rule names such files.
    named_paths: [bool; 3],
    body_length: usize,
    pub literals: usize,
    pub classes: Vec<u8>,
    pub rows: usize,
    pub matches: usize,
    rules: Records,
    rules_by_literal: Records,
    clauses: Records,
    program_hashes: usize,
    programs: Records,
    masks: Records,
}

/// A compiled set of rules.
pub struct Image {
    bytes: Box<dyn Deref<Target = [u8]>>,
    pub(super) head: Head,
    checksums: usize,
    body: usize,
    verified: Vec<Cell<u64>>,
    damaged: Cell<bool>,
    rules: RefCell<BTreeMap<u32, Rc<Rule>>>,
    programs: RefCell<BTreeMap<u32, (String, Rc<Description>)>>,
    masks: OnceCell<Vec<Pattern>>,
}

#[derive(Default)]
struct Body(Vec<u8>);

impl Body {
    fn numbers(&mut self, numbers: &[u32]) -> usize {
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        let start = self.0.len();
        self.0.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        start
    }

    fn records<T: Serialize>(&mut self, records: impl IntoIterator<Item = T>) -> Records {
        let mut offsets = vec![self.0.len() as u32];
        for record in records {
            self.0 = postcard::to_extend(&record, std::mem::take(&mut self.0))
                .expect("a vector takes any record");
            offsets.push(self.0.len() as u32);
        }
        Records { offsets: self.numbers(&offsets), count: offsets.len() as u32 - 1 }
    }
}

fn name_hash(name: &str) -> u32 {
    xxh3_64(name.as_bytes()) as u32
}

impl Compiled {
    /// The rules in the form that the engine runs.
    pub fn image(&self) -> Image {
        Image::open(self.encode(Vec::new())).expect("a new image is whole")
    }

    pub(super) fn encode(&self, stamps: Vec<Stamp>) -> Vec<u8> {
        let rules = || self.rules.iter().map(|authored| &authored.rule);
        let clauses = literals::select(rules());
        let mut literals: Vec<&[u8]> =
            clauses.iter().flatten().flatten().map(Vec::as_slice).collect();
        literals.sort_unstable();
        literals.dedup();
        let number =
            |literal: &Vec<u8>| literals.partition_point(|other| *other < literal.as_slice());
        let mut rules_by_literal = vec![Vec::new(); literals.len()];
        for (rule, clauses) in (0_u32..).zip(&clauses) {
            clauses[0].iter().for_each(|literal| rules_by_literal[number(literal)].push(rule));
        }
        let numbered = |any: &Vec<Vec<u8>>| {
            any.iter().map(|literal| number(literal) as u32).collect::<Vec<_>>()
        };
        let mut programs: Vec<_> = self.programs.iter().collect();
        programs.sort_by_key(|(name, _)| name_hash(name));
        let names = |touch| {
            rules().any(|rule| rule.matcher.has(&mut |test| matches!(test, Test::Path(own, test) if *own as usize == touch && test.globs.is_some())))
        };
        let (tables, mut body) = (automaton::build(&literals), Body::default());
        let head = Head {
            summary: self.summary.clone(),
            stamps,
            named_paths: [0, 1, 2].map(names),
            literals: literals.len(),
            program_hashes: body
                .numbers(&programs.iter().map(|(name, _)| name_hash(name)).collect::<Vec<_>>()),
            programs: body.records(programs),
            masks: body.records([&self.masks]),
            rules: body.records(rules()),
            rules_by_literal: body.records(rules_by_literal),
            clauses: body.records(
                clauses.iter().map(|clauses| clauses[1..].iter().map(numbered).collect::<Vec<_>>()),
            ),
            matches: body.numbers(&tables.matches),
            rows: body.numbers(&tables.rows),
            classes: tables.classes,
            body_length: body.0.len(),
        };
        seal(&postcard::to_stdvec(&head).expect("a vector takes any record"), &body.0)
    }
}

/// The file that holds `head` and `body`, with their checksums.
fn seal(head: &[u8], body: &[u8]) -> Vec<u8> {
    let (length, checksum) = ((head.len() as u64).to_le_bytes(), xxh3_64(head).to_le_bytes());
    let mut file = [MAGIC.as_bytes(), &length, &checksum, head].concat();
    file.extend(body.chunks(BLOCK).flat_map(|block| xxh3_64(block).to_le_bytes()));
    file.extend(body);
    file
}

#[cfg(any(test, fuzzing))]
impl Image {
    /// Its file after `edit` has changed the head and the body, with checksums that agree.
    pub fn forged(&self, edit: impl FnOnce(&mut [u8], &mut [u8])) -> Vec<u8> {
        let mut head = self.bytes[MAGIC.len() + 16..self.checksums].to_vec();
        let mut body = self.bytes[self.body..].to_vec();
        edit(&mut head, &mut body);
        seal(&head, &body)
    }
}

impl Head {
    /// Whether every table starts in the body, and no count is more than it could hold.
    fn fits_its_body(&self) -> bool {
        let lists = [self.rules, self.rules_by_literal, self.clauses, self.programs, self.masks];
        let mut numbers = lists
            .into_iter()
            .flat_map(|records| [records.offsets, records.count as usize])
            .chain([self.literals, self.rows, self.matches, self.program_hashes]);
        self.classes.len() == 256 && numbers.all(|number| number <= self.body_length)
    }
}

impl Image {
    /// Reads the head. `None` if the bytes are not a whole image from this build.
    pub fn open(bytes: impl Deref<Target = [u8]> + 'static) -> Option<Image> {
        let (length, rest) = bytes.strip_prefix(MAGIC.as_bytes())?.split_first_chunk()?;
        let (checksum, rest) = rest.split_first_chunk()?;
        let (head, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        let head: Head = postcard::from_bytes(
            Some(head).filter(|head| xxh3_64(head).to_le_bytes() == *checksum)?,
        )
        .ok()?;
        let (checksums, blocks) = (bytes.len() - rest.len(), head.body_length.div_ceil(BLOCK));
        (rest.len().checked_sub(head.body_length)? == blocks * 8 && head.fits_its_body()).then(
            || Image {
                bytes: Box::new(bytes),
                head,
                checksums,
                body: checksums + blocks * 8,
                verified: vec![Cell::new(0); blocks.div_ceil(64)],
                damaged: Cell::new(false),
                rules: RefCell::default(),
                programs: RefCell::default(),
                masks: OnceCell::new(),
            },
        )
    }

    pub fn summary(&self) -> &Summary {
        &self.head.summary
    }

    /// Its size in bytes, and the number of its rules and of its literals.
    pub fn size(&self) -> (usize, u32, usize) {
        (self.bytes.len(), self.head.rules.count, self.head.literals)
    }

    /// Whether the files that it was compiled from are unchanged.
    pub(super) fn is_fresh(&self) -> bool {
        self.head.stamps.iter().all(Stamp::is_fresh)
    }

    /// Whether anything read so far failed its checksum. If so, nothing read can be relied on.
    pub fn is_damaged(&self) -> bool {
        self.damaged.get()
    }

    /// Whether a rule names files that are touched this way, so that links must be followed.
    pub fn names_paths(&self, touch: crate::shell::Touch) -> bool {
        self.head.named_paths[touch as usize]
    }

    #[inline]
    fn read(&self, start: usize, length: usize) -> Option<&[u8]> {
        let all: &[u8] = &self.bytes;
        let part = all.get(self.body + start..self.body + start + length).filter(|_| {
            let mut blocks = start / BLOCK..(start + length).div_ceil(BLOCK);
            blocks.all(|block| {
                self.verified[block / 64].get() & 1 << (block % 64) != 0 || self.verify(block)
            })
        });
        if part.is_none() {
            self.damaged.set(true);
        }
        part
    }

    #[cold]
    fn verify(&self, block: usize) -> bool {
        let bytes =
            self.bytes[self.body..].chunks(BLOCK).nth(block).filter(|_| !self.damaged.get());
        let whole = bytes.is_some_and(|bytes| {
            self.bytes[self.checksums + block * 8..].starts_with(&xxh3_64(bytes).to_le_bytes())
        });
        self.verified[block / 64].update(|bits| bits | u64::from(whole) << (block % 64));
        whole
    }

    /// The number at `index` of the table that starts at `table`.
    #[inline]
    pub(super) fn number(&self, table: usize, index: u32) -> u32 {
        self.read(table + index as usize * 4, 4)
            .and_then(|bytes| bytes.try_into().ok())
            .map_or(0, u32::from_le_bytes)
    }

    /// The numbers of the list whose length is at `index` of that table.
    pub(super) fn list(&self, table: usize, index: u32) -> impl Iterator<Item = u32> {
        let (start, length) = (table + index as usize * 4 + 4, self.number(table, index) as usize);
        let (numbers, _) = self.read(start, length * 4).unwrap_or_default().as_chunks();
        numbers.iter().map(|bytes| u32::from_le_bytes(*bytes))
    }

    fn record<T: DeserializeOwned>(&self, records: Records, index: u32) -> Option<T> {
        let (start, end) = (
            self.number(records.offsets, index),
            self.number(records.offsets, index.saturating_add(1)),
        );
        let record = self
            .read(start as usize, end.saturating_sub(start) as usize)
            .and_then(|bytes| postcard::from_bytes(bytes).ok());
        self.damaged.update(|damaged| damaged || record.is_none());
        record
    }

    pub(super) fn rules_of(&self, literal: u32) -> Vec<u32> {
        self.record(self.head.rules_by_literal, literal).unwrap_or_default()
    }

    pub(super) fn clauses_of(&self, rule: u32) -> Vec<Vec<u32>> {
        self.record(self.head.clauses, rule).unwrap_or_default()
    }

    pub fn rule(&self, number: u32) -> Option<Rc<Rule>> {
        let mut decoded = self.rules.borrow_mut();
        if let Some(rule) = decoded.get(&number) {
            return Some(rule.clone());
        }
        let rule = Rc::new(self.record(self.head.rules, number)?);
        Some(decoded.entry(number).or_insert(rule).clone())
    }

    /// The patterns of secrets.
    pub fn masks(&self) -> &[Pattern] {
        self.masks.get_or_init(|| self.record(self.head.masks, 0).unwrap_or_default())
    }

    /// The descriptions of programs for the user's rules, or for all others.
    pub fn programs(&self, user: bool) -> impl Programs {
        Table(self, if self.head.summary.two_tables && !user { PROJECT_PROGRAMS } else { "" })
    }
}

struct Table<'i>(&'i Image, &'static str);

impl Programs for Table<'_> {
    fn describe(&self, name: &str) -> Option<Rc<Description>> {
        let Table(image, prefix) = self;
        let name = if prefix.is_empty() {
            name.into()
        } else {
            std::borrow::Cow::Owned([prefix, name].concat())
        };
        let (hashes, _) = image
            .read(image.head.program_hashes, image.head.programs.count as usize * 4)?
            .as_chunks();
        let hash = name_hash(&name);
        let first = hashes.partition_point(|other| u32::from_le_bytes(*other) < hash);
        let mut same_hash = (first as u32..)
            .zip(&hashes[first..])
            .take_while(|(_, other)| **other == hash.to_le_bytes());
        same_hash.find_map(|(index, _)| {
            let mut decoded = image.programs.borrow_mut();
            let entry = match decoded.entry(index) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let (name, description) = image.record(image.head.programs, index)?;
                    entry.insert((name, Rc::new(description)))
                }
            };
            (entry.0 == name).then(|| entry.1.clone())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::{Scanner, compile};

    #[test]
    fn numbers_that_pass_the_checksums_are_still_bounded() {
        let real = compile(&Project::default(), Vec::new()).image();
        let file = real.forged(|_, body| body[real.head.matches..real.head.rows].fill(0xff));
        let endless_lists = Image::open(file).unwrap();
        Scanner::new(&endless_lists).scan(&["git push --force .env"]);
        assert!(endless_lists.is_damaged());
        assert!(real.rule(u32::MAX).is_none());

        let head = Head { classes: vec![0; 256], ..Head::default() };
        let opens =
            |head: &Head| Image::open(seal(&postcard::to_stdvec(head).unwrap(), &[])).is_some();
        assert!(opens(&head));
        assert!(!opens(&Head { literals: usize::MAX, ..head }));
    }
}
