//! Bash's grammar of commands, by recursive descent.
//!
//! A syntax error never ends the parse: the parser notes it, steps over the offending token and
//! goes on, so every command that can be recognised is found.

use super::ast::{For, Function, Node, Redirected, Simple, Word, assignment_value, name_length};
use super::redirect::PendingHeredoc;
use super::{Limit, MAX_NESTING};
use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use std::cell::Cell;

const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];
const OPENERS: [&str; 9] = ["{", "if", "while", "until", "for", "select", "case", "[[", "function"];

pub struct Parser<'a> {
    pub(super) bump: &'a Bump,
    pub(super) source: &'a str,
    pub(super) at: usize,
    pub(super) depth: usize,
    /// How many parentheses are open, so that `)` ends whatever is inside them.
    pub(super) parentheses: usize,
    pub(super) heredocs: Vec<PendingHeredoc<'a>>,
    /// Bytes left for looking ahead, which keeps the parse linear.
    pub(super) lookahead: usize,
    pub invalid: bool,
    pub limit: Option<Limit>,
}

impl<'a> Parser<'a> {
    pub fn new(bump: &'a Bump, source: &'a str, depth: usize) -> Self {
        let (heredocs, lookahead) = (Vec::new(), source.len() * 4 + (64 << 10));
        Parser {
            bump,
            source,
            at: 0,
            depth,
            parentheses: 0,
            heredocs,
            lookahead,
            invalid: false,
            limit: None,
        }
    }

    pub fn script(&mut self) -> Node<'a> {
        self.list(&[])
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.at).copied()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.source.as_bytes()[self.at..].starts_with(token.as_bytes());
        self.at += if found { token.len() } else { 0 };
        found
    }

    pub(super) fn expect(&mut self, token: &str) {
        self.invalid |= !self.eat(token);
    }

    pub(super) fn give_up(&mut self, limit: Limit) {
        self.limit.get_or_insert(limit);
        self.at = self.source.len();
    }

    /// Runs `inner` one level deeper. Every recursion of the parser passes through here.
    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            self.give_up(Limit::Nesting);
        }
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Parses other text, such as a heredoc's body, as part of this script.
    pub(super) fn within<T>(&mut self, text: &'a str, parse: impl FnOnce(&mut Self) -> T) -> T {
        let mut inner = Parser::new(self.bump, text, self.depth);
        let result = parse(&mut inner);
        self.limit = self.limit.or(inner.limit);
        result
    }

    /// Skips spaces, line continuations and a comment.
    pub(super) fn blanks(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'\\') if self.eat("\\\n") => {}
                Some(b'#') => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                _ => return,
            }
        }
    }

    pub(super) fn newlines(&mut self) {
        self.blanks();
        while self.eat("\n") {
            self.heredoc_bodies();
            self.blanks();
        }
    }

    /// The next word, if it is short enough to be a reserved one.
    fn keyword(&self) -> &'a str {
        let rest = self.rest();
        let end = rest.bytes().take(9).position(|b| b" \t\n;&|()<>".contains(&b));
        rest.get(..end.unwrap_or(rest.len().min(9))).unwrap_or("")
    }

    fn eat_keyword(&mut self, word: &str) -> bool {
        self.blanks();
        self.keyword() == word && self.eat(word)
    }

    fn node(&self, node: Node<'a>) -> &'a Node<'a> {
        self.bump.alloc(node)
    }

    fn sequence(nodes: BumpVec<'a, Node<'a>>) -> Node<'a> {
        if let [only] = nodes[..] { only } else { Node::List(nodes.into_bump_slice()) }
    }

    /// Commands up to one of `ends`, which is left unread.
    pub(super) fn list(&mut self, ends: &[&str]) -> Node<'a> {
        let mut nodes = BumpVec::new_in(self.bump);
        loop {
            self.newlines();
            let (rest, keyword, start) = (self.rest(), self.keyword(), self.at);
            let ends_arm =
                ends.contains(&"esac") && (rest.starts_with(";;") || rest.starts_with(";&"));
            let ends_group = self.parentheses > 0 && rest.starts_with(')');
            if rest.is_empty() || ends_arm || ends_group || ends.contains(&keyword) {
                return Self::sequence(nodes);
            }
            let node = self.and_or();
            self.blanks();
            if self.at == start {
                self.invalid = true;
                self.at += keyword.len().max(1);
            } else if self.eat("&") {
                nodes.push(Node::Background(self.node(node)));
            } else {
                nodes.push(node);
                let ended = match self.rest().as_bytes() {
                    [b';', b';' | b'&', ..] | [] | [b'\n' | b')', ..] => true,
                    _ => self.eat(";") || CLOSERS.contains(&self.keyword()),
                };
                self.invalid |= !ended;
            }
        }
    }

    /// A list that may not be empty, and the word that ends it.
    fn block(&mut self, end: &str) -> Node<'a> {
        let body = self.filled(&[end]);
        self.expect(end);
        body
    }

    fn filled(&mut self, ends: &[&str]) -> Node<'a> {
        let body = self.list(ends);
        self.invalid |= matches!(body, Node::List([]));
        body
    }

    fn and_or(&mut self) -> Node<'a> {
        let first = self.pipeline();
        let mut nodes = BumpVec::new_in(self.bump);
        loop {
            self.blanks();
            let otherwise = self.eat("||");
            if !otherwise && !self.eat("&&") {
                return if nodes.is_empty() { first } else { Self::sequence(nodes) };
            }
            if nodes.is_empty() {
                nodes.push(first);
            }
            self.newlines();
            let next = self.pipeline();
            nodes.push(if otherwise { Node::Maybe(self.node(next)) } else { next });
        }
    }

    fn pipeline(&mut self) -> Node<'a> {
        let start = self.at;
        while self.eat_keyword("!") || self.eat_keyword("time") {
            while self.eat_keyword("-p") || self.eat_keyword("--") {}
        }
        if self.at > start && matches!(self.peek(), None | Some(b'\n' | b';')) {
            return Node::Words(&[]);
        }
        let first = self.command();
        let mut stages = BumpVec::new_in(self.bump);
        loop {
            self.blanks();
            if self.rest().starts_with("||") || !(self.eat("|&") || self.eat("|")) {
                return if stages.is_empty() {
                    first
                } else {
                    Node::Pipeline(stages.into_bump_slice())
                };
            }
            if stages.is_empty() {
                stages.push(first);
            }
            self.newlines();
            stages.push(self.command());
        }
    }

    fn at_compound(&self) -> bool {
        self.peek() == Some(b'(') || OPENERS.contains(&self.keyword())
    }

    fn command(&mut self) -> Node<'a> {
        if self.eat_keyword("coproc") {
            self.blanks();
            let unnamed = self.at;
            if !self.at_compound() {
                self.at += name_length(self.rest());
                self.blanks();
                self.at = if self.at_compound() { self.at } else { unnamed };
            }
            let body = self.nested(Self::command);
            return Node::Background(self.node(body));
        }
        if CLOSERS.contains(&self.keyword()) {
            self.invalid = true;
            return Node::Words(&[]);
        }
        if !self.at_compound() {
            return self.simple();
        }
        let body = self.nested(Self::compound);
        let (start, mut redirects) = (self.at, BumpVec::new_in(self.bump));
        while let Some(redirect) = self.redirect() {
            redirects.push(redirect);
        }
        if redirects.is_empty() {
            return body;
        }
        let (text, redirects) = (self.source[start..self.at].trim(), redirects.into_bump_slice());
        Node::Redirected(self.bump.alloc(Redirected { text, body, redirects }))
    }

    fn compound(&mut self) -> Node<'a> {
        if let Some(sum) = self.arithmetic_command() {
            return sum;
        }
        if self.eat("(") {
            let body = self.parenthesized();
            self.invalid |= matches!(body, Node::List([]));
            return Node::Subshell(body);
        }
        let keyword = self.keyword();
        self.at += keyword.len();
        match keyword {
            "{" => self.block("}"),
            "if" => self.conditional(),
            "while" | "until" => {
                let parts = self.bump.alloc([self.block("do"), self.block("done")]);
                Node::Loop(self.node(Node::List(parts)))
            }
            "for" | "select" => self.for_loop(),
            "case" => self.case(),
            "[[" => self.test(),
            _ => {
                self.blanks();
                let name = self.word().unwrap_or_default();
                self.empty_parentheses();
                self.function(name.raw)
            }
        }
    }

    /// The list after an opening parenthesis, and the closing one.
    pub(super) fn parenthesized(&mut self) -> &'a Node<'a> {
        self.parentheses += 1;
        let body = self.list(&[]);
        self.parentheses -= 1;
        self.expect(")");
        self.node(body)
    }

    fn arithmetic_command(&mut self) -> Option<Node<'a>> {
        let parts = self.bump.alloc([self.arithmetic()?]);
        Some(Node::Words(self.bump.alloc([Word { raw: "", parts }])))
    }

    fn conditional(&mut self) -> Node<'a> {
        let mut nodes = bumpalo::vec![in self.bump; self.block("then")];
        loop {
            let branch = self.filled(&["elif", "else", "fi"]);
            nodes.push(Node::Maybe(self.node(branch)));
            if self.eat_keyword("elif") {
                nodes.push(self.block("then"));
            } else if !self.eat_keyword("else") {
                self.expect("fi");
                return Self::sequence(nodes);
            }
        }
    }

    fn for_loop(&mut self) -> Node<'a> {
        self.blanks();
        let header = self.arithmetic_command();
        let name = if header.is_none() { self.word() } else { None };
        self.invalid |= header.is_none() && name.is_none();
        self.newlines();
        let words = self.eat_keyword("in").then(|| self.words(Self::blanks));
        self.eat(";");
        self.newlines();
        let body = if self.eat_keyword("do") {
            self.block("done")
        } else {
            self.invalid |= self.keyword() != "{";
            self.command()
        };
        match header {
            Some(header) => Node::Loop(self.node(Node::List(self.bump.alloc([header, body])))),
            None => {
                Node::For(self.bump.alloc(For { name: name.unwrap_or_default().raw, words, body }))
            }
        }
    }

    /// As many words as follow, with `skip` run before each.
    pub(super) fn words(&mut self, skip: fn(&mut Self)) -> &'a [Word<'a>] {
        let mut words = BumpVec::new_in(self.bump);
        loop {
            skip(self);
            let Some(word) = self.word() else { return words.into_bump_slice() };
            words.push(word);
        }
    }

    fn case(&mut self) -> Node<'a> {
        self.blanks();
        let subject = self.bump.alloc([self.word().unwrap_or_default()]);
        let mut nodes = bumpalo::vec![in self.bump; Node::Words(subject)];
        self.newlines();
        self.expect("in");
        loop {
            self.newlines();
            if self.eat_keyword("esac") {
                break;
            }
            self.eat("(");
            nodes.push(Node::Words(self.words(|parser| {
                parser.blanks();
                parser.eat("|");
                parser.blanks();
            })));
            if !self.eat(")") {
                self.invalid = true;
                break;
            }
            let arm = self.list(&["esac"]);
            nodes.push(Node::Maybe(self.node(arm)));
            let _ = self.eat(";;&") || self.eat(";;") || self.eat(";&");
        }
        Self::sequence(nodes)
    }

    fn test(&mut self) -> Node<'a> {
        let mut words = BumpVec::<Word>::new_in(self.bump);
        loop {
            self.newlines();
            if self.eat_keyword("]]") {
                break;
            }
            let regex = words.last().is_some_and(|word| word.raw == "=~");
            match if regex { self.regex_word() } else { self.word() } {
                Some(word) => words.push(word),
                None if matches!(self.peek(), None | Some(b';')) => {
                    self.invalid = true;
                    break;
                }
                None => self.at += 1,
            }
        }
        Node::Words(words.into_bump_slice())
    }

    fn empty_parentheses(&mut self) -> bool {
        self.blanks();
        let inside = self.rest().strip_prefix('(').map(|rest| rest.trim_start_matches([' ', '\t']));
        let after = inside.and_then(|rest| rest.strip_prefix(')'));
        after.map(|after| self.at = self.source.len() - after.len()).is_some()
    }

    fn function(&mut self, name: &'a str) -> Node<'a> {
        self.newlines();
        self.invalid |= !self.at_compound();
        let body = self.nested(Self::command);
        Node::Function(self.bump.alloc(Function { name, body, called: Cell::new(false) }))
    }

    fn simple(&mut self) -> Node<'a> {
        let (start, mut end) = (self.at, self.at);
        let mut assignments = BumpVec::new_in(self.bump);
        let mut words = BumpVec::new_in(self.bump);
        let mut redirects = BumpVec::new_in(self.bump);
        loop {
            if let Some(redirect) = self.redirect() {
                redirects.push(redirect);
            } else if words.is_empty() && assignment_value(self.rest()).is_some() {
                assignments.push(self.assignment());
            } else if let Some(word) = self.word() {
                words.push(word);
            } else {
                break;
            }
            end = self.at;
        }
        if words.len() == 1 && assignments.is_empty() && self.empty_parentheses() {
            return self.function(words[0].raw);
        }
        if end == start {
            self.invalid = true;
            return Node::Words(&[]);
        }
        Node::Simple(self.bump.alloc(Simple {
            text: &self.source[start..end],
            assignments: assignments.into_bump_slice(),
            words: words.into_bump_slice(),
            redirects: redirects.into_bump_slice(),
        }))
    }
}
