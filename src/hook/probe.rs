//! The call that `hookrules doctor` makes: it meets the real rules, runs no program and is
//! neither remembered nor logged.

use crate::compile::Image;
use crate::engine::{self, Event, Options, World};
use crate::facts::{Live, NoPrograms, Simulated};
use crate::host::{Answer, Host};

/// The top-level field that marks such a payload, and that holds our version in the answer.
/// The agent controls only fields further down.
pub const KEY: &str = "hookrules_doctor";

pub fn answer(host: Host, event: &Event, image: &Image, trusted: bool) -> Answer {
    let (facts, mut memory) = (Live::new(&image.summary().project), Simulated::default());
    let world = World { facts: &facts, memory: &mut memory, runner: &mut NoPrograms::default() };
    let verdict = engine::evaluate(image, event, world, Options { trusted, ..Options::default() });
    let mut answer = host.answer(event, &verdict, &mut memory);
    answer.output.insert(KEY.into(), env!("CARGO_PKG_VERSION").into());
    answer
}
