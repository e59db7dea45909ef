//! `hookrules import`.

use std::process::ExitCode;

/// Move existing hooks under hookrules
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
