//! `hookrules replay`.

use std::process::ExitCode;

/// Run past sessions or a list of commands through the rules
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
