version: "2"

run:
  build-tags: [agents, browser, models, tools, wine]

linters:
  default: standard
  disable: [govet] # make lint runs go vet itself
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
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
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^library\.Library\.(Commit|Move|Drop|Keep|Delete|Rewrite)$
          msg: change a skill by applying an event of package lifecycle
    misspell:
      ignore-rules: [mosquitto] # a message broker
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
          files: ["**/core/internal/distill/**", "**/core/internal/verify/**", "**/core/internal/split/**", "**/core/internal/route/**", "**/core/internal/identity/**", "**/core/internal/propose/**", "**/core/internal/cost/**", "**/core/internal/merge/**", "**/core/internal/bullet/**", "**/core/internal/repo/repotext/**", "**/core/internal/block/**", "**/core/internal/brief/**", "**/core/internal/runnable/**", "**/core/internal/trial/*.go", "!$test"]
          deny:
            - {pkg: os, desc: this stage does no I/O}
            - {pkg: net/http, desc: this stage does no I/O}
            - {pkg: github.com/knack/knack/core/internal/store, desc: this stage does no I/O}
        stages:
          files: ["**/core/internal/**", "!**/core/internal/app/**", "!**/verify/screen/**", "!**/install/setup/**", "!**/postgres/repos/**", "!**/postgres/load/**", "!$test"]
          deny:
            - {pkg: github.com/knack/knack/core/internal/ingest$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/identity$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/split$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/distill$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/verify$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/route$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/library$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/install$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/verify/screen$, desc: only core and its use cases call a stage}
            - {pkg: github.com/knack/knack/core/internal/install/setup$, desc: only core and its use cases call a stage}
        skills-in-postgres:
          files: ["**/postgres/repos/**", "**/postgres/load/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/jackc/pgx
            - github.com/knack/knack/core/internal/fault$
            - github.com/knack/knack/core/internal/library$
            - github.com/knack/knack/core/internal/postgres
            - github.com/knack/knack/core/internal/store$
        screen:
          files: ["**/verify/screen/**", "!$test"]
          deny:
            - {pkg: github.com/knack/knack/core/internal/ingest$}
            - {pkg: github.com/knack/knack/core/internal/identity$}
            - {pkg: github.com/knack/knack/core/internal/split$}
            - {pkg: github.com/knack/knack/core/internal/distill$}
            - {pkg: github.com/knack/knack/core/internal/route$}
            - {pkg: github.com/knack/knack/core/internal/library$}
            - {pkg: github.com/knack/knack/core/internal/install$}
            - {pkg: github.com/knack/knack/core/internal/install/setup$}
        setup:
          files: ["**/install/setup/**", "!$test"]
          deny:
            - {pkg: github.com/knack/knack/core/internal/ingest$}
            - {pkg: github.com/knack/knack/core/internal/identity$}
            - {pkg: github.com/knack/knack/core/internal/split$}
            - {pkg: github.com/knack/knack/core/internal/distill$}
            - {pkg: github.com/knack/knack/core/internal/verify$}
            - {pkg: github.com/knack/knack/core/internal/route$}
            - {pkg: github.com/knack/knack/core/internal/library$}
            - {pkg: github.com/knack/knack/core/internal/verify/screen$}
        # Each use case may import only the other use cases that are listed for it. docs/architecture.md draws the layers.
        use-cases:
          files: ["**/core/internal/**", "!**/core/internal/index/bench/**", "!$test"]
          deny: [{pkg: github.com/knack/knack/core$, desc: core is above its parts}]
        below-use-cases:
          files: ["**/core/internal/**", "!**/core/internal/app/**", "!$test"]
          deny: &use-cases [{pkg: github.com/knack/knack/core/internal/app/, desc: this arrow is not in docs/architecture.md}]
        app-base:
          files: ["**/app/cleaning/**", "**/app/consent/**", "**/app/erasure/**", "**/app/fence/**", "**/app/skillset/**", "**/app/writing/**", "!$test"]
          deny: *use-cases
        app-home:
          files: ["**/app/home/**", "!$test"]
          list-mode: lax
          allow: [&cleaning github.com/knack/knack/core/internal/app/cleaning]
          deny: *use-cases
        app-pass:
          files: ["**/app/pass/**", "!$test"]
          list-mode: lax
          allow: [&home github.com/knack/knack/core/internal/app/home, &skillset github.com/knack/knack/core/internal/app/skillset]
          deny: *use-cases
        app-adapterset:
          files: ["**/app/adapterset/**", "!$test"]
          list-mode: lax
          allow: [*home]
          deny: *use-cases
        app-auth:
          files: ["**/app/auth/**", "!$test"]
          list-mode: lax
          allow: [*home]
          deny: *use-cases
        app-sessions:
          files: ["**/app/sessions/**", "!$test"]
          list-mode: lax
          allow: [&adapterset github.com/knack/knack/core/internal/app/adapterset, &erasure github.com/knack/knack/core/internal/app/erasure, &fence github.com/knack/knack/core/internal/app/fence, *home, *skillset, &pass github.com/knack/knack/core/internal/app/pass, &writing github.com/knack/knack/core/internal/app/writing]
          deny: *use-cases
        app-lifecycle:
          files: ["**/app/lifecycle/**", "!$test"]
          list-mode: lax
          allow: [&auth github.com/knack/knack/core/internal/app/auth, *pass, *skillset]
          deny: *use-cases
        app-revision:
          files: ["**/app/revision/**", "!$test"]
          list-mode: lax
          allow: [&lifecycle github.com/knack/knack/core/internal/app/lifecycle, *pass, &sessions github.com/knack/knack/core/internal/app/sessions, *skillset]
          deny: *use-cases
        app-decisions:
          files: ["**/app/decisions/**", "!$test"]
          list-mode: lax
          allow: [*lifecycle, *pass, *skillset]
          deny: *use-cases
        app-rules:
          files: ["**/app/rules/**", "!$test"]
          list-mode: lax
          allow: [*lifecycle, *pass, *sessions, *skillset]
          deny: *use-cases
        app-scrub:
          files: ["**/app/scrub/**", "!$test"]
          list-mode: lax
          allow: [*cleaning, *erasure, *lifecycle, *pass, *sessions, *skillset, *writing]
          deny: *use-cases
        app-mining:
          files: ["**/app/mining/**", "!$test"]
          list-mode: lax
          allow: [*adapterset, &consent github.com/knack/knack/core/internal/app/consent, *home, *lifecycle, *pass, &revision github.com/knack/knack/core/internal/app/revision, *sessions, *skillset, *writing]
          deny: *use-cases
        app-deliver:
          files: ["**/app/deliver/**", "!$test"]
          list-mode: lax
          allow: [*adapterset, *home, *lifecycle, *pass, &scrub github.com/knack/knack/core/internal/app/scrub, *sessions, *skillset]
          deny: *use-cases
        app-transfer:
          files: ["**/app/transfer/**", "!$test"]
          list-mode: lax
          allow: [*adapterset, &deliver github.com/knack/knack/core/internal/app/deliver, *home, *lifecycle, *pass, *skillset]
          deny: *use-cases
        app-proposals:
          files: ["**/app/proposals/**", "!$test"]
          list-mode: lax
          allow: [*home, *lifecycle, &mining github.com/knack/knack/core/internal/app/mining, *pass, *sessions, *skillset]
          deny: *use-cases
        app-teamhub:
          files: ["**/app/teamhub/**", "!$test"]
          list-mode: lax
          allow: [*cleaning, *erasure, *home, *lifecycle, *pass, *scrub, *sessions, *skillset]
          deny: *use-cases
        app-member:
          files: ["**/app/member/**", "!$test"]
          list-mode: lax
          allow: [*auth, *cleaning, *deliver, *fence, *home, *lifecycle, *mining, *pass, *sessions, *skillset]
          deny: *use-cases
        app-report:
          files: ["**/app/report/**", "!$test"]
          list-mode: lax
          allow: [*pass, *sessions, *skillset]
          deny: *use-cases
        app-query:
          files: ["**/app/query/**", "!$test"]
          list-mode: lax
          allow: [*adapterset, *home, &member github.com/knack/knack/core/internal/app/member, *mining, &proposals github.com/knack/knack/core/internal/app/proposals, &report github.com/knack/knack/core/internal/app/report, *sessions, *skillset, &teamhub github.com/knack/knack/core/internal/app/teamhub]
          deny: *use-cases
        app-search:
          files: ["**/app/search/**", "!$test"]
          list-mode: lax
          allow: [*home, *pass, *proposals, &query github.com/knack/knack/core/internal/app/query, *sessions, *skillset]
          deny: *use-cases
        app-pipeline:
          files: ["**/app/pipeline/**", "!$test"]
          list-mode: lax
          allow: [*deliver, *home, *lifecycle, *mining, *pass, *proposals, *report, *revision, *scrub, &search github.com/knack/knack/core/internal/app/search, *sessions, *skillset, *teamhub, github.com/knack/knack/core/internal/app/transfer]
          deny: *use-cases
        app-maintain:
          files: ["**/app/maintain/**", "!$test"]
          list-mode: lax
          allow: [*adapterset, *deliver, *erasure, *home, *member, *mining, *pass, *query, *revision, *scrub, *search, *sessions, *skillset, *teamhub]
          deny: *use-cases
        app-daemon:
          files: ["**/app/daemon/**", "!$test"]
          list-mode: lax
          allow: [*adapterset, *deliver, *home, *member, *mining, &pipeline github.com/knack/knack/core/internal/app/pipeline, *query, *search, *sessions, *teamhub]
          deny: *use-cases
        wazero:
          files: ["!**/plugins/*.go", "!**/plugins/internal/meter/*_test.go"]
          deny: [{pkg: github.com/tetratelabs/wazero, desc: only plugins imports it}]
        badger:
          files: ["!**/core/internal/store/kv/*.go"]
          deny: [{pkg: github.com/dgraph-io/badger, desc: only store/kv imports it}]
        store-parts:
          files: ["!**/core/internal/store/**", "!**/core/internal/postgres/records/*.go"]
          deny: [{pkg: github.com/knack/knack/core/internal/store/, desc: go through store}]
        fulltext:
          files: ["**/core/internal/fulltext/**", "**/core/internal/index/*.go", "!$test"]
          deny: [{pkg: github.com/knack/knack/core/internal/postgres, desc: ranking is the same for any store}]
        searchdb:
          files: ["!**/core/internal/app/search/**", "!$test"]
          deny: [{pkg: github.com/knack/knack/core/internal/postgres/searchdb, desc: only app/search imports it}]
        pgx:
          files: ["!**/core/internal/postgres/**", "!**/internal/pgtest/**", "!$test"]
          deny:
            - {pkg: github.com/jackc/pgx, desc: it stays under postgres}
            - {pkg: github.com/pressly/goose, desc: it stays under postgres}
            - {pkg: github.com/riverqueue/river, desc: it stays under postgres}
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
        prometheus:
          files: ["!**/web/internal/metrics/*.go"]
          deny: [{pkg: github.com/prometheus, desc: only web/internal/metrics imports it}]
        visits:
          files: ["**/core/internal/postgres/visits/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/jackc/pgx/v5, golang.org/x/sync, github.com/knack/knack/core/internal/postgres$]
        fiber:
          files: ["!**/web/**"]
          deny:
            - {pkg: github.com/gofiber/fiber, desc: it stays under web}
            - {pkg: github.com/valyala/fasthttp, desc: it stays under web}
  exclusions:
    rules:
      - {linters: [forbidigo], path: (_test\.go|app/lifecycle/execute\.go|app/scrub/history\.go|internal/library/.*)$}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/knack/knack]
