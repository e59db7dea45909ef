# Programs that run other programs.
programs:
  sh, bash, zsh, dash, ksh, ash:
    shell: true
    options: [-o, -O, --rcfile, --init-file]
    inert: [-n, --version]
    reads: {operands: first, unless: [-c, -s]}
  source, .: {shell: true, builtin: true, reads: {operands: first}}
  eval: {joins: 0, builtin: true}
  command: {wraps: 0, builtin: true, inert: [-v, -V]}
  builtin: {wraps: 0, builtin: true}
  exec: {wraps: 0, options: -a}
  nohup, noglob, setsid: {wraps: 0}
  sudo:
    wraps: 0
    options: [-u, --user, -g, --group, -h, --host, -p, --prompt, -C, -R, -T, -U, -r, -t]
    chdir: [-D, --chdir]
    inert: [-l, --list]
  env: {wraps: 0, options: [-u, --unset], chdir: [-C, --chdir], script: [-S, --split-string]}
  time: {wraps: 0, options: [-f, --format, -o, --output]}
  timeout: {wraps: 1, options: [-s, --signal, -k, --kill-after]}
  nice: {wraps: 0, options: [-n, --adjustment]}
  xargs:
    wraps: 0
    options: [-I, -n, -P, -L, -d, -a, -E, -s, --max-args, --max-procs, --delimiter, --arg-file]
    feeds: {replace: [-I, --replace]}
  uv run: {wraps: 0, options: [--with, --python, -p, --project, --extra, --group, --package]}
  npx: {wraps: 0, options: [-p, --package], script: [-c, --call]}
  python:
    versioned: true
    exec: -m
    options: [-W, -X]
    code: {options: -c, comment: "#", calls: {os.system: "", subprocess.run: "", shutil.rmtree: rm -r}}
