//! `hookrules trust`.

use std::process::ExitCode;

/// Review and approve this project's rewrites and programs
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
