vars:
  # Globs of the paths, from the root of the checkout, that hold no secret despite their names.
  public_files: []

rules:
  - id: env-files
    description: >-
      Denies reading and changing env files, by any tool. Templates such as `.env.example` pass, and
      so does copying one to start a new env file.
    phase: block
    matcher:
      any:
        - reads: &env
            glob:
              - [.env, .env.*, "*.env", .envrc, .dev.vars]
              - ["!*.example", "!*.sample", "!*.template", "!*.dist", "!*.defaults", "!*.schema"]
              - ["!example.env", "!sample.env", "!template.env", "!.env.d.ts"]
              # A folder named .env is a Python environment.
              - "!**/.env/*"
            not: {glob: "{{public_files}}"}
        - writes: *env
          not:
            reads: ["*.example", "*.sample", "*.template", "*.dist"]
            any:
              - writes: {<<: *env, exists: false}
              - flags: [-n, --no-clobber]
              - preceded_by: {command: ["[", test], flags: [-f, -e]}
        - deletes: {<<: *env, recursive: false}
        - command: [git add, git show, git diff]
          args:
            - [.env, .env.*, "*/.env", "*/.env.*", "*:.env", "*:.env.*"]
            - &templates ["!*.example", "!*.sample", "!*.template", "!*.dist"]
          not: &public {where: {args: "{{public_files}}"}}
          let: {path: "{{args}}"}
        - tool: [Grep, mcp__*]
          any: &path-fields
            - {field: {tool_input.glob: {missing: false}}, let: {path: "{{tool_input.glob}}"}}
            - {field: {tool_input.path: {missing: false}}, let: {path: "{{tool_input.path}}"}}
            - {field: {tool_input.file_path: {missing: false}}, let: {path: "{{tool_input.file_path}}"}}
            - {field: {tool_input.filePath: {missing: false}}, let: {path: "{{tool_input.filePath}}"}}
          where: {name: [.env, .env.*, '.env\*', "*.env", .envrc, *templates]}
          not: {where: {path: "{{public_files}}"}}
    message: >-
      {{path}} holds secrets. Read a template such as .env.example for the names of the variables,
      and ask the user to set their values.
    examples:
      match:
        - {tool: Read, input: {file_path: api/.env.local}, says: api/.env.local}
        - {tool: Edit, input: {file_path: .env}}
        - {tool: Grep, input: {pattern: KEY, glob: "**/.env*"}}
        - {tool: mcp__files__read_file, input: {path: /srv/app/.env}}
        - cd api && cat .env
        - echo DEBUG=1 >> .env.production
        - git add -f .env
        - {command: cp .env.example .env, facts: {ignored: .env}}
      miss:
        - {tool: Read, input: {file_path: .env.example}}
        - {tool: Read, input: {file_path: src/env.ts}}
        - {tool: Grep, input: {pattern: process.env, path: src}}
        - cp .env.example .env
        - {command: cp -n .env.example .env, facts: {ignored: .env}}
        - {command: "[ -f .env ] || cp .env.example .env", facts: {ignored: .env}}
        - jq --arg a b .env a.json
        - yq e .jobs.build.env a.yaml
        - source .env/bin/activate
        - echo .env >> .gitignore
        - git add .env.example

  - id: key-files
    description: Denies reading and changing private keys and stored credentials, by any tool.
    phase: block
    matcher:
      any:
        - reads: &keys
            glob:
              - ["*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx"]
              - [id_rsa, id_dsa, id_ecdsa, id_ed25519, id_*_sk, ~/.ssh, ~/.gnupg, .netrc, .pgpass]
              - [.git-credentials, .pypirc, ~/.npmrc, ~/.cargo/credentials*, ~/.aws/credentials]
              - [~/.aws/sso, ~/.azure, ~/.config/gcloud, ~/.config/gh/hosts.yml, ~/.kube/config]
              - [~/.docker/config.json, ~/.vault-token, .credentials.json, "service-account*.json"]
              - ["!*.pub", "!~/.ssh/config", "!~/.ssh/known_hosts*", "!*cert.pem", "!*chain.pem"]
              - ["!ca.pem", "!*public*.pem", "!*public*.key"]
            not: {glob: "{{public_files}}"}
        - writes: *keys
        - deletes: {<<: *keys, recursive: false}
        - command: git add
          args: &names ["*.pem", "*.key", "*.p12", "*.pfx", "*id_rsa", "*id_ecdsa", "*id_ed25519",
                        "*.aws/credentials", "*.netrc", "!*cert.pem", "!*chain.pem", "!*public*"]
          let: {path: "{{args}}"}
          not: *public
        - tool: [Grep, mcp__*]
          any: *path-fields
          where: {path: *names}
          not: {where: {path: "{{public_files}}"}}
    message: >-
      {{path}} holds a private key or credentials. Pass its path to the program that needs it, and
      leave its content to the user.
    examples:
      match:
        - cat ~/.ssh/id_ed25519
        - cp ~/.aws/credentials /tmp/c
        - git add certs/server.key
        - {tool: Read, input: {file_path: certs/server.key}}
        - {tool: Write, input: {file_path: deploy.pem}}
        - {tool: mcp__files__read_file, input: {path: /home/user/.ssh/id_rsa}}
      miss:
        - cat ~/.ssh/id_ed25519.pub
        - cat ~/.ssh/config
        - cat certs/fullchain.pem
        - {tool: Read, input: {file_path: src/keys.ts}}

  - id: token-in-prompt
    description: Rejects a prompt that holds a token or a private key, before the model sees it.
    phase: block
    event: UserPromptSubmit
    matcher:
      regex: &tokens
        - '(?<secret>-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)*[A-Za-z0-9+/]{4}\S*)'
        - '\b(?<secret>(?:ghp_|gho_|ghu_|ghs_|ghr_|hf_|npm_)[A-Za-z0-9]{30,})'
        - '\b(?<secret>(?:github_pat_|glpat-|sk-ant-|sk-proj-|sk_live_|rk_live_|pypi-AgE)[A-Za-z0-9_-]{20,})'
        - '\b(?<secret>sk-[A-Za-z0-9]{32,}|AIza[A-Za-z0-9_-]{35}|xox[abpr]-\d[A-Za-z0-9-]{16,})'
        - '\b(?<secret>AKIA[A-Z0-9]{16}|ASIA[A-Z0-9]{16})\b'
        # Any long value with a digit in it: after NAME=, or in quotes after a name in any case.
        - >-
          (?x) (?:_KEY|APIKEY|TOKEN|SECRET|PASSWORD) (?:=|:\ |\ =\ )
          (?<secret>[A-Za-z0-9_+/-]{12,}[0-9][A-Za-z0-9_+/=-]{3,}|[A-Za-z0-9_+/-]{3,}[0-9][A-Za-z0-9_+/=-]{12,})
          (?:[\s"',;]|\.?$|\.\s)
        - >-
          (?xi) (?:api_key|api-key|apikey|secret_key|access_key|token|secret|password) ["']? \ ?[=:]\ ? ["']
          (?<secret>[a-z0-9_+/-]{12,}[0-9][a-z0-9_+/=-]{3,}|[a-z0-9_+/-]{3,}[0-9][a-z0-9_+/=-]{12,}) ["']
    message: >-
      The prompt holds what looks like a secret. Put it in an environment variable or a file, and
      send the prompt again with that name in its place.
    examples:
      match:
        - use ghp_FAKEFAKEFAKEFAKEFAKEFAKEFAKEFAKE to clone it
        - set API_KEY=fake0fake0fake0fake0fake and try again
        - 'the config has "password": "fake0fake0fake0fake0"'
      miss:
        - where is API_KEY read?
        - set API_KEY=your-api-key-goes-here
        - tokens start with ghp_ or sk-ant-

  - id: token-in-content
    description: Denies writing a token or a private key into a file.
    phase: block
    matcher: {content: *tokens}
    message: >-
      This would write a secret into a file. Read it from an environment variable or a secret store
      instead; for a test, use a short value that is plainly fake.
    examples:
      match:
        - {tool: Write, input: {file_path: config.ts, content: 'const apiKey = "fake0fake0fake0fake0";'}}
        - echo AKIAFAKEFAKEFAKEFAKE > notes.txt
      miss:
        - {tool: Write, input: {file_path: config.ts, content: const apiKey = process.env.API_KEY;}}
        - {tool: Write, input: {file_path: auth.py, content: TOKEN = create_oauth2_token_for_user(user)}}
        - {tool: Edit, input: {file_path: a.py, old_string: AKIAFAKEFAKEFAKEFAKE, new_string: key}}
