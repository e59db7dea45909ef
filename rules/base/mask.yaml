# Secrets that are hidden wherever hookrules quotes, logs or stores text.
mask:
  - '(?i)(?:token|secret|password|passwd|api_?key)[a-z0-9_]*["'']?[=:] ?["'']?(?<secret>[^\s"'']+)'
  - '://[^\s/:@]*:(?<secret>[^\s/@]+)@'
  - '(?i)\b(?:bearer|basic) (?<secret>[a-z0-9._~+/=-]{8,})'
  - '\b(?:ghp_|gho_|github_pat_|sk-ant-|AKIA)[A-Za-z0-9_-]{16,}'
