version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - makezero
    - misspell
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Closing what was only read from, or is being given up after an error, has no outcome to act on.
      exclude-functions:
        - (io.Closer).Close
        - (io.ReadCloser).Close
    gocritic:
      disabled-checks: [appendAssign, ifElseChain]
    staticcheck:
      # QF1008 would drop the name of an embedded field even where it tells the reader which method is meant.
      checks: [all, -QF1008]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB"
        - name: error-return
        - name: unreachable-code
        - name: unused-parameter
        - name: var-naming
  exclusions:
    generated: lax
    rules:
      - linters: [errcheck]
        source: "^\\s*defer .*\\.Close\\(\\)$"
      # S2 is part of the stored formats, so its successor is no substitute.
      - linters: [staticcheck]
        text: "SA1019: github.com/klauspost/compress/s2"

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  timeout: 10m
