//! Asks git, without letting a repository's configuration start a program, and without locks.

use crate::base::checkout::{Checkout, small_file};
use crate::base::{path, process};
use crate::compile::model::Changes;
use crate::engine::Head;
use std::process::Command;
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_OUTPUT: usize = 128 << 20;
/// The default branches to assume where the remote names none.
const USUAL_BRANCHES: [&str; 2] = ["main", "master"];

/// A git command for the checkout at `root` that runs no hook, monitor or transport.
pub fn command(root: &str) -> Command {
    let mut git = Command::new("git");
    git.args([
        "-C",
        root,
        "--no-pager",
        "--no-optional-locks",
        "-c",
        "core.fsmonitor=",
        "-c",
        "core.hooksPath=/dev/null",
    ]);
    git.envs([
        ("GIT_ALLOW_PROTOCOL", ""),
        ("GIT_NO_LAZY_FETCH", "1"),
        ("GIT_TERMINAL_PROMPT", "0"),
    ]);
    for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG"]
    {
        git.env_remove(inherited);
    }
    git
}

fn output(git: &mut Command) -> Option<String> {
    let ended =
        process::run(git, None, TIMEOUT, MAX_OUTPUT).ok().filter(|ended| ended.status.success())?;
    Some(String::from_utf8_lossy(&ended.stdout).into())
}

/// `git status` runs a file's clean filter to see if it changed. The user's own filters stay, and
/// those that the repository names, for git or for git-lfs, are emptied.
fn without_filters(checkout: &Checkout) -> Option<Command> {
    let list = ["config", "--list", "--show-scope", "--name-only", "-z"];
    let (settings, mut git) =
        (output(command(&checkout.root).args(list))?, command(&checkout.root));
    let fields: Vec<&str> = settings.split('\0').collect();
    for [scope, name] in fields.as_chunks().0 {
        if matches!(*scope, "local" | "worktree")
            && (name.starts_with("filter.") || name.starts_with("lfs.extension."))
        {
            // A name that is not UTF-8 cannot be given back, so its filter would stay.
            (!name.contains(char::REPLACEMENT_CHARACTER)).then_some(())?;
            // Unlike `-c`, this takes a name with `=` in it.
            git.arg(format!("--config-env={name}=HOOKRULES_EMPTY")).env("HOOKRULES_EMPTY", "");
        }
    }
    Some(git)
}

/// Where a symbolic reference points. Only a reftable repository needs git for that.
fn symbolic(checkout: &Checkout, folder: &str, name: &str) -> Option<String> {
    if std::path::Path::new(&checkout.common).join("reftable").is_dir() {
        return Some(
            output(command(&checkout.root).args(["symbolic-ref", "-q", name]))?.trim().into(),
        );
    }
    Some(small_file(&path::join(folder, name))?.strip_prefix("ref: ")?.into())
}

fn remote_default(checkout: &Checkout) -> Option<String> {
    Some(
        symbolic(checkout, &checkout.common, "refs/remotes/origin/HEAD")?
            .strip_prefix("refs/remotes/origin/")?
            .into(),
    )
}

pub fn head(checkout: &Checkout) -> Head {
    let branch = symbolic(checkout, &checkout.git, "HEAD")
        .and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned()));
    let is_default = |branch: &str| {
        remote_default(checkout)
            .map_or(USUAL_BRANCHES.contains(&branch), |default| default == branch)
    };
    Head {
        root: checkout.root.clone(),
        on_default_branch: branch.as_deref().is_some_and(is_default),
        linked_worktree: checkout.git != checkout.common,
        branch,
    }
}

/// Counts against the remote's copy of the default branch, or else the local one.
pub fn behind(checkout: &Checkout) -> Option<u64> {
    let branches = remote_default(checkout)
        .map_or(USUAL_BRANCHES.map(String::from).into(), |branch| vec![branch]);
    let mut ranges = ["refs/remotes/origin", "refs/heads"]
        .into_iter()
        .flat_map(|place| branches.iter().map(move |branch| format!("HEAD..{place}/{branch}")));
    ranges.find_map(|range| {
        output(command(&checkout.root).args(["rev-list", "--count", &range, "--"]))?
            .trim()
            .parse()
            .ok()
    })
}

/// The log of the commits that no remote has. With no remote, those that the default branch lacks.
fn unpushed(checkout: &Checkout) -> Option<Command> {
    let ask = |args: &[&str]| output(command(&checkout.root).args(args));
    let mut git = command(&checkout.root);
    git.args(["log", "-z", "--name-only", "--format=", "--root", "--no-renames", "-n", "100"]);
    git.args(["--no-show-signature", "--no-ext-diff", "--no-textconv", "HEAD", "--not"]);
    if ask(&["remote"])?.is_empty() {
        let [main, master] = USUAL_BRANCHES.map(|branch| format!("refs/heads/{branch}"));
        let defaults = ask(&["for-each-ref", "--format=%(refname)", &main, &master])?;
        git.arg(defaults.lines().next().unwrap_or("HEAD"));
    } else {
        git.arg("--remotes");
    }
    Some(git)
}

pub fn list(checkout: &Checkout, which: Changes) -> Option<Vec<String>> {
    let status =
        "status --porcelain -z --no-renames --untracked-files=all --ignore-submodules=dirty";
    let (mut git, args, prefix) = match which {
        Changes::Changed | Changes::Staged => (without_filters(checkout)?, status, 3),
        Changes::Unpushed => (unpushed(checkout)?, "--", 0),
        Changes::Tracked => (command(&checkout.root), "ls-files -z", 0),
    };
    let text = output(git.args(args.split(' ')))?;
    let entries = text.split('\0').filter(|entry| {
        entry.len() > prefix && (which != Changes::Staged || !entry.starts_with([' ', '?']))
    });
    let mut files: Vec<String> = entries
        .filter_map(|entry| {
            Some(path::join(&checkout.root, entry.get(prefix..)?.trim_matches(['/', '\n'])))
        })
        .collect();
    files.sort_unstable();
    files.dedup();
    Some(files)
}

pub fn ignores(checkout: &Checkout, path: &str) -> bool {
    // A pattern such as `build/` matches a folder that does not exist only with the slash.
    let as_folder = (!std::path::Path::new(path).exists()).then(|| format!("{path}/"));
    output(command(&checkout.root).args(["check-ignore", "--", path]).args(as_folder)).is_some()
}
