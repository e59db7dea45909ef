//! The grammar of redirects and heredocs.

use super::ast::{Part, Redirect, RedirectKind, Word, name_length};
use super::parse::Parser;
use std::cell::Cell;

const OPERATORS: [(&str, RedirectKind); 12] = [
    ("<<<", RedirectKind::HereString),
    ("<<-", RedirectKind::Heredoc),
    ("<<", RedirectKind::Heredoc),
    ("<&", RedirectKind::Duplicate { output: false }),
    ("<>", RedirectKind::Append),
    ("<", RedirectKind::Read),
    ("&>>", RedirectKind::Append),
    ("&>", RedirectKind::Write),
    (">>", RedirectKind::Append),
    (">&", RedirectKind::Duplicate { output: true }),
    (">|", RedirectKind::Write),
    (">", RedirectKind::Write),
];

/// A heredoc whose body starts on the next line.
pub struct PendingHeredoc<'a> {
    /// Holds the delimiter until the body is read.
    target: &'a Cell<Word<'a>>,
    delimiter: Word<'a>,
    strip_tabs: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn redirect(&mut self) -> Option<Redirect<'a>> {
        self.blanks();
        let rest = self.rest();
        let descriptor = match self.peek()? {
            b'<' | b'>' | b'&' => 0,
            b'0'..=b'9' => rest.bytes().take_while(u8::is_ascii_digit).count(),
            b'{' => Some(name_length(&rest[1..]) + 2)
                .filter(|&n| n > 2 && rest.get(n - 1..n) == Some("}"))?,
            _ => return None,
        };
        let (descriptor, after) = rest.split_at(descriptor);
        let &(operator, kind) =
            OPERATORS.iter().find(|(operator, _)| after.starts_with(operator))?;
        let process = operator.len() == 1 && after[1..].starts_with('(');
        if process || !descriptor.is_empty() && operator.starts_with('&') {
            return None;
        }
        self.at += descriptor.len() + operator.len();
        self.blanks();
        let word = self.word();
        self.invalid |= word.is_none();
        let heredoc = word.filter(|_| kind == RedirectKind::Heredoc);
        let target =
            &*self.bump.alloc(Cell::new(word.filter(|_| heredoc.is_none()).unwrap_or_default()));
        if let Some(delimiter) = heredoc {
            self.heredocs.push(PendingHeredoc { target, delimiter, strip_tabs: operator == "<<-" });
        }
        let usual = if operator.starts_with('<') { "0" } else { "1" };
        Some(Redirect { kind, standard: descriptor.is_empty() || descriptor == usual, target })
    }

    /// Reads the bodies of the heredocs that the line just ended has opened.
    pub(super) fn heredoc_bodies(&mut self) {
        for PendingHeredoc { target, delimiter, strip_tabs } in std::mem::take(&mut self.heredocs) {
            let spelling = delimiter.raw.replace("\\\n", "");
            let quoted = spelling.contains(['\'', '"', '\\']);
            let literal = delimiter.parts.iter().map(|part| match part {
                Part::Plain(text) | Part::Quoted(text) => Some(*text),
                _ => None,
            });
            let end = literal
                .collect::<Option<String>>()
                .unwrap_or_else(|| spelling.replace(['\'', '"'], ""));
            let raw = self.heredoc_body(&end, strip_tabs, quoted);
            let mut body = raw;
            if strip_tabs {
                let lines = raw.split_inclusive('\n').map(|line| line.trim_start_matches('\t'));
                body = self.bump.alloc_str(&lines.collect::<String>());
            }
            let parts = if quoted {
                &*self.bump.alloc([Part::Quoted(body)])
            } else {
                self.within(body, Self::heredoc_parts)
            };
            target.set(Word { raw, parts });
        }
    }

    fn heredoc_body(&mut self, end: &str, strip_tabs: bool, quoted: bool) -> &'a str {
        let (start, mut continued) = (self.at, false);
        for line in self.rest().split_inclusive('\n') {
            let text = line.strip_suffix('\n').unwrap_or(line);
            let text = if strip_tabs { text.trim_start_matches('\t') } else { text };
            let body = &self.source[start..self.at];
            self.at += line.len();
            match text.strip_prefix(end).filter(|_| !continued) {
                Some("") => return body,
                // Bash lets the parenthesis of a substitution follow the delimiter.
                Some(after) if self.parentheses > 0 && after.starts_with(')') => {
                    self.at -= after.len() + usize::from(line.ends_with('\n'));
                    return body;
                }
                _ => {
                    continued =
                        !quoted && text.bytes().rev().take_while(|b| *b == b'\\').count() % 2 == 1
                }
            }
        }
        &self.source[start..]
    }
}
