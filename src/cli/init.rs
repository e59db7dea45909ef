//! `hookrules init`.

use super::{rules, ui};
use crate::base::{dirs, path};
use crate::host::Host;
use crate::host::settings::{Registered, Settings};
use crate::setup::register::{self, Plan};
use crate::source::{self, Layer};
use anstream::println;
use anyhow::{Context, Result};
use std::path::Path;
use std::process::ExitCode;

const STARTER: &str = include_str!("starter.yaml");
const EXAMPLES: &str = "\
Examples:
  hookrules init                 this project, for the whole team
  hookrules init --user          every project, for you
  hookrules init --host codex

Run it again when a new rule needs another event or tool.";

/// Write a starter rule file and register the hook
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Register in the user's settings instead of the project's
    #[arg(long)]
    user: bool,
    /// Block tool calls when the hook is missing or fails
    #[arg(long)]
    strict: bool,
    /// Register only for Bash, before it runs
    #[arg(long)]
    minimal: bool,
    /// The client to register with
    #[arg(long, value_enum, default_value_t)]
    host: Host,
}

pub fn run(Args { user, strict, minimal, host }: Args) -> Result<ExitCode> {
    let (project, mut files) = source::discover(&rules::here()?, &mut Vec::new());
    let root = Path::new(&project.root);
    let (folder, file) = if user {
        (dirs::config(), host.user_settings())
    } else {
        (root.join(".hookrules"), host.project_settings(root).remove(0))
    };
    if !user && std::fs::canonicalize(dirs::home()).is_ok_and(|home| home == root) {
        return Err(ui::WrongUse(
            "this is your home folder, whose settings apply to every project; use --user for that"
                .into(),
        )
        .into());
    }
    let mut settings = Settings::read(&file).context("nothing was changed")?;
    let say = |verb: &str, file: &Path, rest: &str| {
        let file = path::from_os(file);
        println!(
            "{}",
            ui::wrap(
                &format!(
                    "{verb} {}{rest}",
                    path::below(&file, &project.root).filter(|_| !user).unwrap_or(&file)
                ),
                0
            )
        );
    };
    let write = |file: &Path, text: &str| {
        dirs::replace_shared(file, text.as_bytes())
            .with_context(|| format!("cannot write {}", file.display()))
    };

    let layer = if user { Layer::User } else { Layer::Project };
    files.retain(|file| file.layer == layer);
    let has_use = |file: &source::RuleFile| {
        file.text
            .as_deref()
            .ok()
            .and_then(|text| source::from_yaml(text).ok())
            .is_some_and(|value| value.get("use").is_some())
    };
    // Only an explicit `use` keeps a project from switching the user's packs off.
    if files.is_empty() || user && !files.iter().any(has_use) {
        let starter = folder.join(if folder.join("rules.yaml").exists() {
            "packs.yaml"
        } else {
            "rules.yaml"
        });
        if !starter.exists() {
            write(&starter, STARTER)?;
            write(&folder.join(".schema.json"), &source::schema())?;
            files.extend(project.read_folder(&starter, layer, &mut Vec::new()));
            say("Wrote", &starter, ".");
        }
    }
    register::register(
        &mut settings,
        &crate::compile::compile(&project, files),
        Plan { host, user, strict, minimal },
    );
    if !settings.is_changed() {
        say("Nothing to change: the hook is registered in", &file, ".");
        return Ok(ExitCode::SUCCESS);
    }
    settings.write()?;
    let events: Vec<&str> =
        settings.hooks().filter(Registered::is_hookrules).map(|entry| entry.event).collect();
    say("Registered the hook in", &file, &format!(" for {}.", events.join(", ")));
    let notes = [
        (
            !register::program().1,
            "hookrules is not on the PATH, so the settings name it by its full path. Before you share them, install it and run `hookrules init` again.",
        ),
        (host == Host::Codex, "Codex skips a new hook until you have reviewed it in /hooks."),
        (
            host == Host::Gemini,
            "Gemini CLI blocks tool calls if the hook is missing, so everyone who uses these settings needs hookrules.",
        ),
        (true, "It applies from the next session. Try: hookrules explain 'git push -f'"),
    ];
    notes
        .iter()
        .filter(|(applies, _)| *applies)
        .for_each(|(_, note)| println!("{}", ui::wrap(note, 0)));
    Ok(ExitCode::SUCCESS)
}
