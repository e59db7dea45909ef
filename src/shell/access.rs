//! The files that a command reads, writes and deletes.

use super::describe::{Operands, Selector};
use super::walk::Walker;
use super::{Access, Arg, Command, Description, Touch};
use crate::base::path;
use bumpalo::collections::Vec as BumpVec;

impl<'a> Walker<'a, '_> {
    /// What `description` says of the command's `own` operands and options, and its redirects.
    pub(super) fn accesses(
        &mut self,
        command: &Command<'a>,
        description: Option<&Description>,
        own: &[Arg<'a>],
        redirects: &'a [Access<'a>],
    ) -> &'a [Access<'a>] {
        let names_files = |d: &&Description| d.reads.len() + d.writes.len() + d.deletes.len() > 0;
        let Some(Description { reads, writes, deletes, .. }) = description.filter(names_files)
        else {
            return redirects;
        };
        let mut accesses = BumpVec::new_in(self.bump);
        // The empty word of `sed -i '' …` is no operand.
        let own: Vec<Arg> = own.iter().filter(|word| !word.value.is_empty()).copied().collect();
        for (touch, selectors) in
            [(Touch::Reads, reads), (Touch::Writes, writes), (Touch::Deletes, deletes)]
        {
            for selector in selectors.iter() {
                let given = |flags: &[String]| flags.is_empty() || command.has_flag(flags);
                if !given(&selector.when)
                    || !given(&selector.and)
                    || command.has_flag(&selector.unless)
                {
                    continue;
                }
                let recursive =
                    selector.recursive.has("true") || command.has_flag(&selector.recursive);
                let may_strand = touch == Touch::Deletes && command.cwd == self.scope.cwd();
                let stranded = may_strand.then(|| self.stranded_in()).flatten();
                for file in self.select(selector, touch, command, &own) {
                    if !matches!(file.value, "" | "-") && self.spend(size_of::<Access>()) {
                        let also = stranded.filter(|_| !path::is_absolute(file.value));
                        for dir in [command.cwd].into_iter().chain(also) {
                            let path = self.locate(dir, file.value);
                            accesses.push(Access { touch, path, glob: file.glob, recursive });
                        }
                    }
                }
            }
        }
        if accesses.is_empty() {
            return redirects;
        }
        self.spend(size_of_val(redirects));
        accesses.extend_from_slice(redirects);
        accesses.into_bump_slice()
    }

    fn select(
        &mut self,
        selector: &Selector,
        touch: Touch,
        command: &Command<'a>,
        own: &[Arg<'a>],
    ) -> Vec<Arg<'a>> {
        let (first, last) = (own.len().min(1), own.len().saturating_sub(1));
        let mut files = match selector.operands {
            None => Vec::new(),
            Some(Operands::All) => own.to_vec(),
            Some(Operands::First) => own[..first].to_vec(),
            Some(Operands::Rest) => own[first..].to_vec(),
            Some(Operands::Last) => own[last..].to_vec(),
            Some(Operands::ButLast) => own[..last].to_vec(),
            Some(Operands::Found) => self.found(command),
        };
        files.extend(command.values(&selector.options));
        if let Some(prefix) = &selector.prefix {
            files = files
                .iter()
                .filter_map(|file| Some(file.with(file.value.strip_prefix(prefix.as_str())?)))
                .collect();
        }
        if selector.basename {
            for file in &mut files {
                let address = file.value.split(['?', '#']).next().unwrap_or("");
                *file = Arg::text(path::split(address).1);
            }
        }
        if let Some(folder) = files.last().copied().filter(|_| selector.receives) {
            // A program that prunes its copy, as `rsync --delete` does, spares the rest of the folder.
            let prunes = touch == Touch::Deletes;
            files.truncate(if prunes { 0 } else { files.len() });
            for source in if selector.operands.is_some() { &own[..last] } else { own } {
                let source_path =
                    if prunes { source.value } else { source.value.trim_end_matches('/') };
                let name = path::split(source_path).1;
                let value = self.keep(&[folder.value.trim_end_matches('/'), "/", name].concat());
                files.push(Arg { glob: source.glob && !name.is_empty(), ..folder.with(value) });
            }
        }
        if let Some(default) = selector.default.as_ref().filter(|_| files.is_empty()) {
            files.push(Arg::text(self.keep(default)));
        }
        files
    }
}
