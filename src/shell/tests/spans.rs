//! Commands and words are slices of the command line, so that a rewrite can edit them in place.

use super::{Command, read};
use crate::base::text::span_in;

/// Checks that `part` of the command `x` is the bytes between `«` and `»`, or else is a copy.
#[track_caller]
fn check(rows: &[&str], part: for<'a> fn(&Command<'a>) -> &'a str) {
    for marked in rows {
        let text = marked.replace(['«', '»'], "");
        let expected = marked.find('«').zip(marked.find('»')).map(|(a, b)| a..b - '«'.len_utf8());
        let span = read(&text, |reading| {
            span_in(&text, part(reading.commands.iter().find(|found| found.name == "x").unwrap()))
        });
        assert_eq!(span, expected, "{marked}");
    }
}

#[test]
fn of_commands() {
    let rows = [
        "  «x a»  # b",
        "é 日本 && «A=1 x 'é' >f 2>&1» | b",
        "if a; then «x \\\n b»; fi",
        "a \"$(«x b»)\"",
        "a `«x b»`",
        "«x <<E»\nbody\nE",
        "a <<E\nb $(«x c»)\nE",
        "sudo -u me «x a»",
        "bash -c 'a; «x b»'",
        "bash <<'E'\n«x a»\nE",
        "bash -c x\\ a",
        "a `x \\$b`",
        "s='x a'; eval \"$s\"",
    ];
    check(&rows, |command| command.text);
}

#[test]
fn of_words() {
    let rows = ["x «'a b'c» d", "x >f «é\\\né»", "v='a b'; x «$v»", "sh -c \"x «a»\""];
    check(&rows, |command| command.words[1].raw);
}

#[test]
fn of_heredocs() {
    check(&["x <<E; a\n«b\n»E\n", "a <<E | x <<-F\nb\nE\n«\t$c\n»\tF"], |command| {
        command.heredocs[0]
    });
}

#[test]
fn only_a_word_that_spells_one_value_is_exact() {
    let exact: Vec<bool> = read("v=1; x a 'b'\\c $v {d,e} \"$(echo f)\"", |reading| {
        reading.commands.last().unwrap().words.iter().map(|word| word.exact).collect()
    });
    assert_eq!(exact, [true, true, true, false, false, false, false]);
}

#[test]
fn a_command_is_quoted_where_new_quotes_would_not_protect_text() {
    let rows = [
        ("x", false),
        ("a \"$(sudo x)\"", false),
        ("sh -c 'x'", true),
        ("a `x`", true),
        ("a <<E\n$(x)\nE", true),
    ];
    for (text, quoted) in rows {
        let found = read(text, |reading| {
            reading.commands.iter().find(|command| command.name == "x").unwrap().quoted
        });
        assert_eq!(found, quoted, "{text}");
    }
}
