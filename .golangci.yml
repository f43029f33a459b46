version: "2"

run:
  timeout: 10m
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gocritic
    - godox
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign

  exclusions:
    presets:
      - std-error-handling # closing, printing and removing
    rules:
      # Only names that users can import are promises.
      - {path: (^|/)internal/, linters: [revive], text: "^exported: "}
      # Scripts' errors are worded as Python words them.
      - {path: ^cmd/internal/, linters: [staticcheck], text: ST1005}
      # A conversion keeps a product from fusing with a sum.
      - {path: ^tiles/variates/, linters: [unconvert]}
      - {path: _test\.go$, linters: [forbidigo]}

  settings:
    errorlint:
      errorf: false # %v hides a cause on purpose where it is no part of the API
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print(f|ln)?|print|println)$
          msg: write to the caller's writer or logger
    gocritic:
      disabled-checks:
        - appendAssign
        - dupSubExpr # x != x is the quick test for NaN
        - ifElseChain
    nolintlint:
      require-explanation: true
      require-specific: true
      allow-unused: true # some findings depend on the system
    revive:
      rules:
        - name: context-keys-type
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: var-declaration
    staticcheck:
      checks: [all, -QF*, -ST1000, -ST1020, -ST1021, -ST1022] # revive checks comments
      dot-import-whitelist:
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
        - github.com/mmcloughlin/avo/reg
    depguard:
      # Tests may import any folder, to check a package through its users.
      rules:
        messages:
          files: ["${config-path}/messages/**", "!$test"]
          deny:
            - pkg: github.com/troupe-array/troupe/tiles
              desc: &order "a folder imports only those before it: messages, tiles, checkpoint, plans, actors, sim, cmd"
            - {pkg: github.com/troupe-array/troupe/checkpoint, desc: *order}
            - {pkg: github.com/troupe-array/troupe/plans, desc: *order}
            - {pkg: github.com/troupe-array/troupe/actors, desc: *order}
            - {pkg: github.com/troupe-array/troupe/sim, desc: *order}
            - {pkg: github.com/troupe-array/troupe/cmd, desc: *order}
        tiles:
          files: ["${config-path}/tiles/**", "!$test"]
          deny:
            - {pkg: github.com/troupe-array/troupe/checkpoint, desc: *order}
            - {pkg: github.com/troupe-array/troupe/plans, desc: *order}
            - {pkg: github.com/troupe-array/troupe/actors, desc: *order}
            - {pkg: github.com/troupe-array/troupe/sim, desc: *order}
            - {pkg: github.com/troupe-array/troupe/cmd, desc: *order}
        checkpoint:
          files: ["${config-path}/checkpoint/**", "!$test"]
          deny:
            - {pkg: github.com/troupe-array/troupe/plans, desc: *order}
            - {pkg: github.com/troupe-array/troupe/actors, desc: *order}
            - {pkg: github.com/troupe-array/troupe/sim, desc: *order}
            - {pkg: github.com/troupe-array/troupe/cmd, desc: *order}
        plans:
          files: ["${config-path}/plans/**", "!$test"]
          deny:
            - {pkg: github.com/troupe-array/troupe/actors, desc: *order}
            - {pkg: github.com/troupe-array/troupe/sim, desc: *order}
            - {pkg: github.com/troupe-array/troupe/cmd, desc: *order}
        actors:
          files: ["${config-path}/actors/**", "!$test"]
          deny:
            - {pkg: github.com/troupe-array/troupe/sim, desc: *order}
            - {pkg: github.com/troupe-array/troupe/cmd, desc: *order}
        sim:
          files: ["${config-path}/sim/**", "!$test"]
          deny:
            - {pkg: github.com/troupe-array/troupe/cmd, desc: *order}
        # The parts of the actors import only what actors/internal/troupe/doc.go lists.
        parts-that-import-no-other:
          files: ["${config-path}/actors/internal/troupe/{*.go,regions/*,link/*,memory/*}", "!$test"]
          deny: &parts
            - pkg: github.com/troupe-array/troupe/actors/internal/troupe/
              desc: this part of the actors may not touch that one
        dag:
          files: ["${config-path}/actors/internal/troupe/dag/*", "!$test"]
          list-mode: lax
          deny: *parts
          allow:
            - github.com/troupe-array/troupe/actors/internal/troupe/regions
        scheduler:
          files: ["${config-path}/actors/internal/troupe/scheduler/*", "!$test"]
          list-mode: lax
          deny: *parts
          allow:
            - github.com/troupe-array/troupe/actors/internal/troupe/memory
        snapshot:
          files: ["${config-path}/actors/internal/troupe/snapshot/*", "!$test"]
          list-mode: lax
          deny: *parts
          allow:
            - github.com/troupe-array/troupe/actors/internal/troupe/scheduler
            - github.com/troupe-array/troupe/actors/internal/troupe/memory
        dataflow:
          files: ["${config-path}/actors/internal/troupe/dataflow/*", "!$test"]
          list-mode: lax
          deny: *parts
          allow:
            - github.com/troupe-array/troupe/actors/internal/troupe/snapshot
            - github.com/troupe-array/troupe/actors/internal/troupe/scheduler
            - github.com/troupe-array/troupe/actors/internal/troupe/memory
            - github.com/troupe-array/troupe/actors/internal/troupe/link
            - github.com/troupe-array/troupe/actors/internal/troupe/dag
            - github.com/troupe-array/troupe/actors/internal/troupe/regions
        membership:
          files: ["${config-path}/actors/internal/troupe/membership/*", "!$test"]
          list-mode: lax
          deny: *parts
          allow:
            - github.com/troupe-array/troupe/actors/internal/troupe/link
        driver:
          files: ["${config-path}/actors/internal/troupe/driver/*", "!$test"]
          list-mode: lax
          deny: *parts
          allow:
            - github.com/troupe-array/troupe/actors/internal/troupe/membership
            - github.com/troupe-array/troupe/actors/internal/troupe/link
            - github.com/troupe-array/troupe/actors/internal/troupe/dag
            - github.com/troupe-array/troupe/actors/internal/troupe/regions
        worker:
          files: ["${config-path}/actors/internal/troupe/worker/*", "!$test"]
          list-mode: lax
          deny: *parts
          allow:
            - github.com/troupe-array/troupe/actors/internal/troupe/dataflow
            - github.com/troupe-array/troupe/actors/internal/troupe/snapshot
            - github.com/troupe-array/troupe/actors/internal/troupe/scheduler
            - github.com/troupe-array/troupe/actors/internal/troupe/memory
            - github.com/troupe-array/troupe/actors/internal/troupe/link
            - github.com/troupe-array/troupe/actors/internal/troupe/dag
            - github.com/troupe-array/troupe/actors/internal/troupe/regions
