//! `hookrules doctor`.

use std::process::ExitCode;

/// Check that the hook is set up and works
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
