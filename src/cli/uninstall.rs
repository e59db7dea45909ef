//! `hookrules uninstall`.

use std::process::ExitCode;

/// Remove the registration and give imported hooks back
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
