//! The builtins that change the state of the shell.

use super::ast::assignment_value;
use super::expand::FIELD;
use super::walk::{Context, Walker};
use super::{Arg, Command};
use crate::base::path;

impl<'a> Walker<'a, '_> {
    /// Applies `command` to the shell's state. False if it is no such builtin.
    pub(super) fn builtin(&mut self, command: &Command<'a>, cx: &Context<'a>) -> bool {
        let mut operands = command.operands_from(0);
        match command.words[0].value {
            "cd" => match operands.next() {
                None => self.change_folder(self.variable("HOME")),
                Some(dir) if dir.value == "-" => self.change_folder(self.variable("OLDPWD")),
                Some(dir) => self.change_folder(*dir),
            },
            "pushd" => {
                let stack = self.join(&[self.variable("PWD"), self.variable("DIRSTACK[@]")], FIELD);
                self.scope.set("DIRSTACK", stack, false);
                self.change_folder(operands.next().copied().unwrap_or(Arg::UNKNOWN));
            }
            "popd" => {
                let (top, rest) =
                    self.variable("DIRSTACK[@]").value.split_once(FIELD).unwrap_or(("\0", "\0"));
                self.scope.set("DIRSTACK", Arg::text(rest), false);
                self.change_folder(Arg::text(top));
            }
            name @ ("export" | "declare" | "typeset" | "local" | "readonly") => {
                let export = name == "export" || command.flags.iter().any(|flag| flag.name == "-x");
                for word in operands {
                    match assignment_value(word.value) {
                        Some(at) => {
                            let name = word.value[..at - 1].trim_end_matches('+');
                            let value = if name.len() == at - 1 {
                                word.with(&word.value[at..])
                            } else {
                                Arg::UNKNOWN
                            };
                            self.scope.set(name, value, export);
                        }
                        None => self.scope.set(word.value, self.variable(word.value), export),
                    }
                }
            }
            "unset" => operands.for_each(|name| self.scope.set(name.value, Arg::text(""), false)),
            "read" | "mapfile" | "readarray" | "getopts" => {
                // One glob on one line stands for all the paths that a loop will read.
                let line = cx.stdin.filter(|line| {
                    line.glob && !line.value.contains('\n') && command.name == "read"
                });
                operands.for_each(|name| {
                    self.scope.set(name.value, line.unwrap_or(Arg::UNKNOWN), false)
                });
            }
            "shift" => self.scope.set("@", Arg::UNKNOWN, false),
            "set" => {
                if let Some(dashes) = command.dashes {
                    let parameters = self.join(&command.words[dashes as usize + 1..], FIELD);
                    self.scope.set("@", parameters, false);
                }
            }
            "trap" if command.operands.len() > 1 => {
                let cx = Context { wrapper: Some(self.reading.commands.len() as u32 - 1), ..*cx };
                let script = operands.next().filter(|script| script.value != "-");
                script.map(|script| self.subshell(|walker| walker.script(*script, &cx)));
            }
            "exit" | "return" | "true" | "false" | ":" | "[" | "test" => {}
            _ => return false,
        }
        true
    }

    fn change_folder(&mut self, dir: Arg<'a>) {
        let old = self.scope.cwd();
        let new = self.locate(old, if dir.glob { Arg::UNKNOWN.value } else { dir.value });
        let new = self.keep(&path::normalize(new));
        self.scope.set("OLDPWD", Arg::text(old), true);
        self.scope.set("PWD", Arg::text(new), true);
    }
}
