//! After a syntax error, or syntax of zsh, every command that can be recognised is still found.

use super::{generator, none, read, syntax, words};

const MISTAKES: &[&str] = &[
    "a 'b",
    "a \"b",
    "a $'b",
    "a `b",
    "a $(b",
    "a \"$(b",
    "a ${b",
    "a \"${b:-",
    "a $((1 +",
    "a $[1",
    "a @(b",
    "a <(b",
    "((1 +",
    "(a",
    "a )",
    "{ a",
    "}",
    "a ;;",
    "; ;",
    "a && &&",
    "| a",
    "a >",
    "a <<",
    "if a",
    "if a; then",
    "fi",
    "done",
    "for x in",
    "for",
    "while a",
    "case x",
    "case x in",
    "case x in a) b",
    "[[ a ]",
    "f() {",
    "function",
    "a (b)",
];

fn finds(text: &str, command: &str) -> bool {
    read(text, |reading| reading.commands.iter().any(|found| words(found) == command))
}

#[test]
fn a_mistake_hides_nothing_before_or_after_it() {
    none(MISTAKES.iter().filter_map(|mistake| {
        let text = format!("first -x\n{mistake}\nlast -y");
        let right = !syntax(&text).0 && finds(&text, "first -x") && finds(&text, "last -y");
        (!right).then(|| format!("{text:?}"))
    }));
}

#[test]
fn a_mistake_hides_nothing_of_a_generated_script_before_it() {
    none(generator::scripts(400).zip(MISTAKES.iter().cycle()).filter_map(|(script, mistake)| {
        let text = format!("{}\n{mistake}", script.text);
        let found = syntax(&text).1;
        (!script.programs.iter().all(|name| found.contains(name))).then(|| format!("{text:?}"))
    }));
}

#[test]
fn commands_are_found_in_a_broken_line() {
    let lines = [
        "echo it's && x -f",
        "echo \"a && x -f",
        "echo \"$(x -f",
        "echo ${a && x -f",
        "[[ -f a ] && x -f",
        "a=(b; x -f",
        "if a; x -f; fi",
        "a; then x -f",
        "a && && x -f",
        "a | ! x -f",
        "echo a) ; x -f",
    ];
    none(lines.iter().filter(|line| !finds(line, "x -f")).map(|line| line.to_string()));
}

#[test]
fn commands_are_found_in_zsh_syntax() {
    let lines = [
        "ls **/*.js(N.) && x -f",
        "ls *(om[1]); x -f",
        "echo ${(f)\"$(x -f)\"}",
        "echo ${${a:t}:r} $a[1] ${=a}; x -f",
        "diff =(x -f) a",
        "for a (b c) x -f",
        "for a b in c d; x -f",
        "foreach a (b c)\nx -f\nend",
        "if [[ -f a ]] { x -f; }",
        "if (( a )) x -f",
        "while (( a )) { x -f; }",
        "{ a; } always { x -f; }",
        "() { x -f; }",
        "function { x -f; }",
        "f() x -f",
        "a &! x -f",
        "a &| x -f",
        "a >>(x -f)",
        "ls <1-9>; x -f",
        "case a { b) x -f;; }",
        "case a in b) c;| d) x -f;; esac",
    ];
    none(lines.iter().filter(|line| !finds(line, "x -f")).map(|line| line.to_string()));
}

#[test]
fn any_start_of_a_script_is_read_within_the_limits() {
    for script in generator::scripts(50) {
        for (end, _) in script.text.char_indices().take(200) {
            let text = &script.text[..end];
            assert_eq!(read(text, |reading| reading.limit), None, "{text:?}");
        }
    }
}
