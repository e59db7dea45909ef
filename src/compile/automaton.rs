//! One Aho-Corasick automaton for all rules, as flat tables that are searched where they lie.

use super::Image;
use aho_corasick::automaton::Automaton;
use aho_corasick::{Anchored, dfa};
use std::collections::BTreeSet;

/// Marks a transition into a state where literals end.
const MATCH: u32 = 1;

/// The automaton of a set of literals.
#[derive(Default)]
pub struct Tables {
    /// The class of each byte. Bytes that no literal tells apart share one.
    pub classes: Vec<u8>,
    /// For each state a row: the offset of its literals in `matches`, then for each class the
    /// offset of the next row, doubled, plus [`MATCH`].
    pub rows: Vec<u32>,
    /// Lists of literal numbers, each after its length.
    pub matches: Vec<u32>,
}

pub fn build(literals: &[&[u8]]) -> Tables {
    // A state is numbered by a 31-bit offset, which the limits on literals and files keep in range.
    let dfa = dfa::Builder::new().prefilter(false).build(literals).expect("the automaton fits");
    let used: BTreeSet<u8> = literals.iter().flat_map(|literal| literal.iter().copied()).collect();
    // Class 0 is for all bytes that no literal has. Literals are UTF-8, which never has 0xff.
    let bytes: Vec<u8> = [0xff].into_iter().chain(used).collect();
    let class = |byte: u8| {
        bytes.iter().position(|known| *known == byte.to_ascii_lowercase()).unwrap_or(0) as u8
    };
    let mut tables =
        Tables { classes: (0..=255).map(class).collect(), matches: vec![0], ..Tables::default() };
    // Breadth first, so that the states which most text stays in share a few pages.
    let mut states = vec![dfa.start_state(Anchored::No).expect("it is built unanchored")];
    let mut offsets = vec![u32::MAX; dfa.memory_usage() / size_of::<u32>() + 1];
    offsets[states[0].as_usize()] = 0;
    let mut next = 0;
    while let Some(&state) = states.get(next) {
        let ending = if dfa.is_match(state) { dfa.match_len(state) } else { 0 };
        tables.rows.push(if ending > 0 { tables.matches.len() as u32 } else { 0 });
        tables.matches.extend((ending > 0).then_some(ending as u32));
        tables.matches.extend((0..ending).map(|index| dfa.match_pattern(state, index).as_u32()));
        for &byte in &bytes {
            let target = dfa.next_state(Anchored::No, state, byte);
            let offset = &mut offsets[target.as_usize()];
            if *offset == u32::MAX {
                *offset = (states.len() * (bytes.len() + 1)) as u32;
                states.push(target);
            }
            tables.rows.push(*offset * 2 + if dfa.is_match(target) { MATCH } else { 0 });
        }
        next += 1;
    }
    tables
}

/// Collects the literals in what it is shown, to name the rules that might match.
pub struct Scanner<'i> {
    image: &'i Image,
    /// One bit for each literal.
    found: Vec<u64>,
    literals: Vec<u32>,
}

impl<'i> Scanner<'i> {
    pub fn new(image: &'i Image) -> Self {
        Scanner { image, found: vec![0; image.head.literals.div_ceil(64)], literals: Vec::new() }
    }

    /// Searches `pieces` as one text.
    pub fn scan(&mut self, pieces: &[&str]) {
        let (image, mut row) = (self.image, 0);
        for piece in pieces {
            let folded = (!piece.is_ascii()).then(|| crate::base::pattern::fold(piece));
            for byte in folded.as_deref().unwrap_or(piece).bytes() {
                let next = image.number(
                    image.head.rows,
                    row + 1 + u32::from(image.head.classes[usize::from(byte)]),
                );
                row = next / 2;
                if next & MATCH != 0 {
                    self.note(image.number(image.head.rows, row));
                }
            }
        }
    }

    fn note(&mut self, list: u32) {
        let image = self.image;
        for literal in image.list(image.head.matches, list) {
            if let Some(bits) = self
                .found
                .get_mut(literal as usize / 64)
                .filter(|bits| **bits & 1 << (literal % 64) == 0)
            {
                *bits |= 1 << (literal % 64);
                self.literals.push(literal);
            }
        }
    }

    /// The numbers of the rules whose literals were all found, in the order in which they run.
    pub fn candidates(&self) -> Vec<u32> {
        let mut rules: Vec<u32> =
            self.literals.iter().flat_map(|literal| self.image.rules_of(*literal)).collect();
        rules.sort_unstable();
        rules.dedup();
        let found = |literal: &u32| {
            self.found
                .get(*literal as usize / 64)
                .is_some_and(|bits| bits & 1 << (literal % 64) != 0)
        };
        rules.retain(|rule| self.image.clauses_of(*rule).iter().all(|any| any.iter().any(found)));
        rules
    }
}
