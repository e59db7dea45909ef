//! `hookrules log`.

use std::process::ExitCode;

/// Show the audit log
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
