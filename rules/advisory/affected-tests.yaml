rules:
  - id: affected-tests-finder
    description: >-
      On a commit or push, lists the existing JavaScript, TypeScript, Python, Rust and Go tests that
      belong to the changed and unpushed files, and how to run them.
    phase: advise
    matcher:
      command: [git commit, git push]
      not: [{flags: [--dry-run, --help, -h]}, {command: git push, flags: [-n, -d, --delete]}]
      collect:
        - all:
            - collect:
                - files:
                    from: &work [changed, unpushed]
                    only: &scripts ["*.js", "*.jsx", "*.mjs", "*.cjs", "*.ts", "*.tsx", "*.mts", "*.cts",
                                    "*.vue", "*.svelte"]
                    map:
                      - "{{dir}}/{{stem}}.test.*"
                      - "{{dir}}/{{stem}}.spec.*"
                      - "{{dir}}/{{stem}}.*.test.*"
                      - "{{dir}}/__tests__/{{stem}}.*"
                - files:
                    from: *work
                    only: ["index.{js,jsx,ts,tsx}", "!**/src/index.*", "!/index.*"]
                    map: ["{{dir}}/*.test.*", "{{dir}}/*.spec.*", "**/test*/**/{{folder}}.test.*"]
                - files:
                    from: *work
                    only: "**/src/index.*"
                    map: ["{{dir}}/../test/index.test.*", "{{dir}}/../tests/index.test.*"]
                - files:
                    from: *work
                    only: [*scripts, "!index.*"]
                    map:
                      - "**/test*/**/{{stem}}.test.*"
                      - "**/test*/**/{{stem}}.spec.*"
                      - "**/spec/**/{{stem}}.spec.*"
                      - "**/__tests__/**/{{stem}}.test.*"
                      - "**/__tests__/**/{{stem}}.spec.*"
                      - "test/{{stem}}.{{ext}}"
                - files:
                    from: *work
                    only: ["*.{test,spec}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"]
            - any:
                - files: {from: &manifests [package.json, "*/package.json"], containing: '"vitest"', as: manifest}
                  let: {how: "`npx vitest run FILE`"}
                - files: {from: *manifests, containing: '"jest"', as: manifest}
                  let: {how: "`npx jest FILE`"}
                - let: {how: "`npm test -- FILE`"}
        - let: {how: "`pytest FILE`"}
          collect:
            - files:
                from: *work
                only: "*.py"
                map: ["**/test_{{stem}}.py", "**/test_{{stem}}_*.py", "**/{{stem}}_test.py", "{{dir}}/tests.py"]
            - files:
                from: *work
                only: __init__.py
                map: ["**/test_{{folder}}.py", "**/{{folder}}_test.py"]
            - files: {from: *work, only: ["test_*.py", "*_test.py"]}
        - collect:
            - let: {how: "`cargo test --test NAME`"}
              files:
                from: *work
                only: ["*.rs", "!main.rs", "!mod.rs"]
                map:
                  - "**/tests/**/{{stem}}.rs"
                  - "**/tests/**/{{stem}}_test*.rs"
                  - "**/tests/**/test_{{stem}}.rs"
            - let: {how: "`cargo test --test NAME`"}
              files:
                from: *work
                only: [mod.rs, "!tests"]
                map: ["**/tests/**/{{folder}}.rs", "**/tests/**/{{folder}}_test*.rs"]
            - let: {how: "`cargo test MODULE`"}
              files:
                from: *work
                only: "*.rs"
                map: ["{{dir}}/{{stem}}/tests.rs", "{{dir}}/{{stem}}_test*.rs", "{{dir}}/tests.rs"]
            - let: {how: "`cargo test MODULE`"}
              files:
                from: *work
                only: ["*.rs", "!tests"]
                containing: '#\[(?:\w+::)?test\b|#\[cfg\(test\)\]'
        - let: {how: "`go test ./DIR`"}
          any:
            - collect:
                - files:
                    from: *work
                    only: "*.go"
                    map: ["{{dir}}/{{stem}}_test.go", "{{dir}}/{{stem}}_*_test.go"]
                - files: {from: *work, only: "*_test.go"}
            - files: {from: *work, only: "*.go", map: "{{dir}}/*_test.go"}
    message: >-
      These tests belong to the changed and unpushed files: {{files}}. If they have not passed since
      your last edit, run them now with {{how}}, and commit any fix.
    examples:
      match:
        - command: git commit -am fix
          facts:
            changed: [src/cart.ts]
            files: {src/cart.test.ts: "", tests/unit/cart.spec.ts: "", src/user.test.ts: "", package.json: '"vitest"'}
          says: ["files: src/cart.test.ts, tests/unit/cart.spec.ts.", npx vitest run]
        - command: git push
          facts: {unpushed: [app/tax.py, pkg/db.go], files: [tests/test_tax.py, pkg/db_test.go]}
          says: ["files: tests/test_tax.py, pkg/db_test.go.", pytest, go test]
        - command: git commit -m fix
          facts: {staged: [src/parse.rs, src/lex.rs], files: {tests/parse.rs: "", src/lex.rs: "#[test]"}}
          says: ["files: tests/parse.rs, src/lex.rs.", cargo test]
        - {command: git commit -am x, facts: {changed: ui/src/index.ts, files: ui/test/index.test.ts}}
        - command: git commit -am x
          facts: {changed: [ui/Tab/index.tsx, auth.py], files: [ui/Tab/Tab.test.tsx, test_auth_login.py]}
          says: "files: ui/Tab/Tab.test.tsx, test_auth_login.py."
        - command: git commit -am x
          facts:
            changed: [ui/Tab/index.ts, app/tax/__init__.py, src/lex/mod.rs]
            files: [tests/Tab.test.ts, tests/test_tax.py, tests/lex.rs]
          says: "files: tests/Tab.test.ts, tests/test_tax.py, tests/lex.rs."
        - {command: git commit -m test, facts: {untracked: tests/test_new.py}, says: tests/test_new.py}
      miss:
        - {command: git commit -am docs, facts: {changed: README.md, files: src/cart.test.ts}}
        - {command: git commit -am fix, facts: {changed: src/cart.ts, files: src/cartography.test.ts}}
        - {command: git status, facts: {changed: src/cart.ts, files: src/cart.test.ts}}
