//! `hookrules stats`.

use std::process::ExitCode;

/// Show what the rules and hooks have done
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
