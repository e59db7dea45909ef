//! Puts the input of `xargs`, `parallel` and `find -exec` into the command that they run.

use super::describe::Feeds;
use super::walk::{Context, Walker};
use super::{Arg, Command};
use bumpalo::collections::Vec as BumpVec;

/// The most items for which a command is read once each.
const MAX_APART: usize = 16;

/// The items of each run of the command: one at a time if `apart`, unless they are many.
pub fn batches<'i, 'a>(items: &'i [Arg<'a>], apart: bool) -> impl Iterator<Item = &'i [Arg<'a>]> {
    let size = if apart && items.len() <= MAX_APART { 1 } else { items.len().max(1) };
    items.chunks(size).chain(items.is_empty().then_some(items))
}

impl<'a> Walker<'a, '_> {
    /// The words of the commands that `xargs` or `parallel` runs, with its input put in.
    pub(super) fn feed(
        &mut self,
        command: &Command<'a>,
        feeds: &Feeds,
        words: &'a [Arg<'a>],
        one_by_one: bool,
        cx: &Context<'a>,
    ) -> Vec<&'a [Arg<'a>]> {
        let marker = command
            .values(&feeds.replace)
            .last()
            .map(|marker| marker.value)
            .filter(|marker| !marker.is_empty());
        let listed = words.iter().position(|word| Some(word.value) == feeds.list.as_deref());
        let (words, items) = match (listed, cx.stdin) {
            (Some(at), _) => (&words[..at], words[at + 1..].to_vec()),
            (None, Some(input)) if self.spend(input.value.len() * 8) => {
                let by_line = input.glob && input.value.contains("**") || marker.is_some();
                let items = input.value.split(|c: char| c == '\n' || !by_line && c.is_whitespace());
                let items = items.filter(|item| !item.is_empty());
                (words, items.map(|item| Arg { raw: "", ..input.with(item) }).collect())
            }
            _ => (words, vec![Arg::UNKNOWN]),
        };
        let apart = (one_by_one || marker.is_some()) && self.has_spare_work();
        batches(&items, apart)
            .map(|items| self.fill(words, marker.unwrap_or("{}"), items, marker.is_none()))
            .collect()
    }

    /// Puts `items` in place of `marker`. Where no word holds it and `append` is set, they go last.
    pub(super) fn fill(
        &mut self,
        words: &'a [Arg<'a>],
        marker: &str,
        items: &[Arg<'a>],
        append: bool,
    ) -> &'a [Arg<'a>] {
        let mut filled = BumpVec::new_in(self.bump);
        let mut used = false;
        for word in words {
            used |= word.value.contains(marker);
            if word.value == marker && self.spend(size_of_val(items)) {
                filled.extend(items.iter().map(|item| Arg {
                    raw: word.raw,
                    exact: false,
                    ..*item
                }));
            } else if word.value.contains(marker) {
                // Inside a longer word, one value must stand for all of them.
                let item = if let [only] = items { *only } else { Arg::UNKNOWN };
                if self.spend(word.value.matches(marker).count() * item.value.len()) {
                    let value = self.keep(&word.value.replace(marker, item.value));
                    filled.push(Arg { glob: item.glob, ..word.with(value) });
                }
            } else {
                filled.push(*word);
            }
        }
        if append && !used {
            filled.extend(items.iter().map(|item| Arg { raw: "", exact: false, ..*item }));
        }
        self.spend(size_of_val(&filled[..]));
        filled.into_bump_slice()
    }
}
