rules:
  - id: license-compliance
    description: >-
      On adding packages with npm, pnpm, yarn, bun, pip, uv, poetry, cargo or go, names them and
      the way to check their licence. Installs from a lockfile, a requirements file or a local path
      pass in silence, as do global tools.
    phase: advise
    matcher:
      anywhere:
        any:
          - {command: npm install, let: {check: "`npm view NAME license`"}}
          - {command: [pnpm add, pnpm install], let: {check: "`pnpm view NAME license`"}}
          - command: [yarn add, yarn workspace * add]
            let: {check: "`yarn info NAME license` (Yarn 2 and later: `yarn npm info NAME -f license`)"}
          - {command: [bun add, bun install], let: {check: "`bun info NAME license`"}}
          - {command: pip install, let: {check: "`pip show NAME` or `pip-licenses`"}}
          - {command: [uv add, uv pip install], let: {check: "`uv run --with pip-licenses pip-licenses`"}}
          - {command: poetry add, let: {check: "`poetry run pip show NAME` or `pip-licenses`"}}
          - {command: cargo add, let: {check: "`cargo info NAME` or `cargo deny check licenses`"}}
          - command: go get
            not: {args: [all, "go@*", "toolchain@*", "*@none"]}
            let: {check: "`go-licenses report ./...` or the module's page on pkg.go.dev"}
        args: &packages ["*", "!.*", "!/*", "!file:*", "!link:*", "!*workspace:*", "!*.whl", "!*.tgz",
                         "!*.tar.gz", "!*/", "!pip", "!setuptools", "!wheel"]
        not: &no-dependency {flags: [-g, --global, --dry-run, --help, -h, --path]}
        let: {packages: "{{args}}"}
    message: >-
      New dependencies: {{packages}}. Check each licence with {{check}}, and tell the user if one is
      copyleft, missing or at odds with the project's.
    examples:
      match:
        - {command: npm i -D zod @types/node, says: ["zod @types/node.", npm view]}
        - {command: pnpm --filter api add zod && cargo add serde -F derive, says: ["zod, serde.", cargo info]}
        - {command: yarn workspace web add react, says: "dependencies: react."}
        - bun add hono
        - python3 -mpip install rich
        - {command: python3 -m pip install -r requirements.txt 'rich>=13', says: "dependencies: rich>=13."}
        - {command: uv add --group dev pytest, says: "dependencies: pytest."}
        - poetry add httpx
        - go get -u golang.org/x/sync@latest
      miss:
        - npm install
        - npm ci
        - npm install --prefix web --omit dev
        - npm install -g serve
        - pnpm install --frozen-lockfile --filter api
        - pip install -r requirements.txt
        - pip install -e '.[dev]'
        - pip install --upgrade pip setuptools wheel
        - uv pip install -r requirements.txt --python 3.12
        - poetry install --with dev
        - cargo add core --path ../core
        - go get ./...
        - git commit -m "npm install zod"

  - id: license-compliance.copyleft
    description: >-
      On adding a JavaScript package, names the copyleft entries of the nearest lockfile. Of the
      lockfiles of these tools, only npm's records licences.
    phase: advise
    matcher:
      command: [npm install, pnpm add, pnpm install, yarn add, bun add, bun install]
      args: *packages
      not: *no-dependency
      files:
        from: [package-lock.json, npm-shrinkwrap.json]
        nearest: true
        # A choice such as "MIT OR GPL-3.0" binds nobody.
        containing: >-
          (?x) "(?:[^"]*node_modules/)? (?<entries>[^"]+)" \s*:\s* \{ [^{}]*? "license" \s*:\s*
          "\(? (?:[\w.+-]+\ AND\ )* (?<licenses>(?:GPL|AGPL|LGPL|MPL|EPL|EUPL|CDDL|SSPL|OSL|CC-BY-SA)[\w.+-]*)
          (?:\ AND\ [\w.+-]+|\ OR\ [AL]?GPL[\w.+-]*)* \)?"
    message: >-
      {{files}} has copyleft entries ({{licenses}}): {{entries}}. Mention them to the user if the
      project is distributed under other terms.
    examples:
      match:
        - command: cd web && npm install zod
          facts:
            files:
              web/package-lock.json: >-
                {"packages": {"": {"license": "MIT"}, "node_modules/a": {"license": "MIT"},
                "node_modules/a/node_modules/@b/c": {"version": "1.0.0", "license": "GPL-3.0-only"}}}
          says: "web/package-lock.json has copyleft entries (GPL-3.0-only): @b/c."
      miss:
        - command: npm install zod
          facts: {files: {package-lock.json: '{"node_modules/a": {"license": "(MIT OR GPL-3.0)"}}'}}
        - command: npm install
          facts: {files: {package-lock.json: '{"node_modules/a": {"license": "GPL-3.0"}}'}}
