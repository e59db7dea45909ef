# Programs that read, write and delete files.
programs:
  echo: {prints: operands, leading: true}
  printf: {prints: format, leading: true}
  pwd: {prints: cwd}
  mktemp: {prints: temp}
  cat: {prints: stdin, reads: {operands: all}}
  tee: {prints: stdin, writes: {operands: all}}
  rm:
    flags: [--recursive, --force]
    deletes: {operands: all, recursive: [-r, -R, --recursive]}
  cp:
    options: [-t, --target-directory]
    reads: {operands: but_last}
    writes: {operands: last, receives: true}
  mv:
    options: [-t, --target-directory]
    deletes: {operands: but_last, recursive: true}
    writes: {operands: last, receives: true}
  sed:
    options: [-e, --expression, -f, --file]
    reads: {operands: rest}
    writes: {operands: rest, if: [-i, --in-place]}
  find:
    finds: true
    single_dash: true
    options: [-name, -iname, -path, -ipath, -regex, -type, -maxdepth, -mindepth, -mtime, -size]
    exec: [-exec, -execdir, -ok, -okdir]
    deletes: {operands: found, if: -delete, recursive: true}
