rules:
  - id: git-force-push
    phase: block
    matcher:
      command: git push
      any: [{flags: [--force, -f]}, {args: "+*"}]
      not: {flags: [--dry-run, -n]}
    message: Force-pushing rewrites shared history. Use --force-with-lease.
    examples:
      match: [git -C api push -uf origin main, git push origin +topic]
      miss: [git push --force-with-lease, 'echo "git push -f"']

  - id: git-reset-hard
    phase: block
    matcher: {command: git reset, flags: --hard}
    message: A hard reset destroys uncommitted work. Use `git stash`, or `git reset --keep`.
    examples:
      match: [git reset --hard HEAD~1]
      miss: [git reset --soft HEAD~1]
