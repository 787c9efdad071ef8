version: "2"

run:
  build-tags: [agents, browser, models, tools]

linters:
  default: standard
  disable: [govet] # make lint runs go vet itself
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - gocyclo
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
  settings:
    gocyclo:
      min-complexity: 25
    errcheck:
      exclude-functions:
        - (*database/sql.DB).Close
        - (*database/sql.Rows).Close
        - (io.ReadCloser).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    # The import arrows of docs/architecture.md. Go's internal/ rule covers the rest.
    depguard:
      rules:
        guest-kit:
          files: ["**/sdk/adapter/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd]
          deny: &slow-in-guests
            - {pkg: encoding/json, desc: too slow in a guest}
            - {pkg: fmt, desc: too large for a guest}
            - {pkg: regexp, desc: too slow in a guest}
        adapters:
          files: ["**/adapters/**", "!**/adapters/builtin/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/knack/knack/sdk/adapter, github.com/knack/knack/adapters]
          deny: *slow-in-guests
        suite:
          files: ["**/sdk/adaptertest/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/knack/knack/sdk, github.com/rogpeppe/go-internal/diff, modernc.org/sqlite]
        client:
          files: ["**/sdk/client/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/knack/knack/sdk]
        workflow:
          files: ["**/sdk/workflow/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
        plugins:
          files: ["**/plugins/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/knack/knack/sdk/adapter, github.com/knack/knack/plugins/internal, github.com/tetratelabs/wazero, github.com/segmentio/encoding]
        core:
          files: ["**/core/**"]
          list-mode: lax
          allow: [github.com/knack/knack/adapters/builtin]
          deny:
            - {pkg: github.com/knack/knack/web, desc: web is above core}
            - {pkg: github.com/knack/knack/adapters, desc: host code knows agents only through the sandbox}
        above-core:
          files: ["**/web/**", "**/cmd/**"]
          deny:
            - {pkg: github.com/knack/knack/plugins, desc: go through core}
            - {pkg: github.com/knack/knack/adapters, desc: go through core}
        pure-stages:
          files: ["**/core/internal/distill/**", "**/core/internal/verify/**", "**/core/internal/split/**", "**/core/internal/route/**", "**/core/internal/identity/**", "**/core/internal/propose/**", "**/core/internal/merge/**", "**/core/internal/bullet/**", "**/core/internal/runnable/**", "**/core/internal/trial/*.go", "!$test"]
          deny:
            - {pkg: os, desc: this stage does no I/O}
            - {pkg: net/http, desc: this stage does no I/O}
            - {pkg: github.com/knack/knack/core/internal/store, desc: this stage does no I/O}
        stages:
          files: ["**/core/internal/**", "!**/core/internal/app/**", "!$test"]
          deny:
            - {pkg: github.com/knack/knack/core/internal/ingest$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/identity$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/split$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/distill$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/verify$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/route$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/library$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/install$, desc: only core and its use cases call a stage}
        wazero:
          files: ["!**/plugins/*.go", "!**/plugins/internal/meter/*_test.go"]
          deny: [{pkg: github.com/tetratelabs/wazero, desc: only plugins imports it}]
        badger:
          files: ["!**/core/internal/store/*.go"]
          deny: [{pkg: github.com/dgraph-io/badger, desc: only store imports it}]
        go-git:
          files: ["!**/core/internal/library/*.go"]
          list-mode: lax
          allow: [github.com/go-git/go-git/v5/plumbing/format/gitignore]
          deny: [{pkg: github.com/go-git/go-git, desc: only library imports it}]
        go-openai:
          files: ["!**/core/internal/model/*.go"]
          deny: [{pkg: github.com/sashabaranov/go-openai, desc: only model imports it}]
        huh:
          files: ["!**/cmd/knack/internal/cli/prompt.go"]
          deny: [{pkg: charm.land, desc: only the prompts import it}]
        hnsw:
          files: ["!**/core/internal/index/*.go"]
          deny: [{pkg: github.com/coder/hnsw, desc: only index imports it}]
        mcp:
          files: ["!**/web/internal/mcp/*.go", "!$test"]
          deny: [{pkg: github.com/modelcontextprotocol/go-sdk, desc: only web/internal/mcp imports it}]
        fiber:
          files: ["!**/web/**"]
          deny:
            - {pkg: github.com/gofiber/fiber, desc: it stays under web}
            - {pkg: github.com/valyala/fasthttp, desc: it stays under web}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/knack/knack]
