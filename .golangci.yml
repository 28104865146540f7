version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - misspell
    - unconvert
    - unparam
  settings:
    # The layers of docs/code.md. The programs in scripts/ count as commands.
    depguard:
      rules:
        stream:
          files: ["**/internal/**", "!**/internal/cli/*.go", "!**/internal/command/**", "!**/internal/stream/**"]
          deny:
            - pkg: jsieve/internal/stream
              desc: only cmd/*, cli and command/* import stream
        cli:
          files: ["**/internal/**", "!**/internal/cli/*.go", "!**/internal/command/**"]
          deny:
            - pkg: jsieve/internal/cli$
              desc: only cmd/* and command/* import cli
        command:
          files: ["**/internal/**"]
          deny:
            - pkg: jsieve/internal/command/
              desc: only cmd/* imports command/*
        algorithms:
          files:
            - "**/internal/{filter,dedup,text,langid,extract,fasttext,tokenizer,stats,extsort}/**"
          deny:
            - pkg: jsieve/internal/jsonl
              desc: algorithms work on bytes, not documents
            - pkg: jsieve/internal/fileio
              desc: algorithms are given their files by the caller
    misspell:
      mode: restricted
  exclusions:
    presets:
      - std-error-handling
