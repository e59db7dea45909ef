rules:
  - id: default-timeout-setter
    phase: modify
    matcher: {command: [cargo build, cargo test, npm test, npm install]}
    default: {timeout: 600000}
    examples:
      match: [{command: cargo test, rewrite: {timeout: 600000}}]
      miss: [ls, {command: cargo test, input: {timeout: 5000}}]
