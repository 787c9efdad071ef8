ADAPTERS := $(patsubst adapters/%/main.go,%,$(wildcard adapters/*/main.go))
BUILTIN  := adapters/builtin
LINTER   ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
RELEASER ?= goreleaser
export CGO_ENABLED := 0

.PHONY: build test test-race fuzz test-faults test-postgres test-browser lint vet cross adapters check-adapters bench bench-search eval bench-xskill test-agents test-c-adapter test-tools test-windows test-models record-logs snapshot FORCE

build:
	go build -o bin/knack ./cmd/knack

# Vetting is left to make lint.
test:
	go test -vet=off -timeout=20m ./...

# The race detector needs a C compiler. It would sleep for a second at the end of each command of the scripts.
test-race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -vet=off -race -timeout=90m ./...

# make test strikes at a few points of each operation. This takes 200 in all, or others with SEED.
SEED ?= 1
test-faults:
	go test -count=1 -timeout=60m ./cmd/knack/internal/faults -points=40 -seed=$(SEED)

# This runs the tests with Postgres in their names, on a server that it starts and stops. POSTGRES_BIN names the programs of
# a PostgreSQL with pgvector. Without one, micromamba installs it in POSTGRES. SEED chooses the moments at which processes are killed.
POSTGRES ?= $(or $(TMPDIR),/tmp)/knack-postgres
test-postgres:
	@bin=$$(POSTGRES_BIN="$(POSTGRES_BIN)" internal/pgtest/install.sh "$(POSTGRES)") && \
	KNACK_TEST_KILL_SEED=$(SEED) go run ./internal/pgtest/run "$$bin" -vet=off -count=1 -timeout=20m -run Postgres \
		$$(grep -rl --include='*_test.go' '^func Test.*Postgres' ./cmd ./core ./internal ./web | sed 's,/[^/]*$$,,' | sort -u)

# Each target, or each below the folder FUZZ_IN, runs for FUZZTIME.
# An input that fails is saved in its package's testdata/fuzz, where `make test` runs it.
FUZZTIME ?= 1m
fuzz:
	@failed=; for target in $$(git grep --untracked -o '^func Fuzz[A-Za-z0-9]*' -- '$(FUZZ_IN)*_test.go' | sed 's,/[^/]*:func ,/,'); do \
		echo "$$target"; \
		go test -run '^$$' -fuzz "^$${target##*/}$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s "./$${target%/*}" || failed="$$failed $$target"; \
	done; test -z "$$failed" || { echo "failed:$$failed" >&2; exit 1; }

# This needs chromium on the PATH, or CHROMIUM set to another build of it.
test-browser:
	go test -vet=off -tags browser -count=1 -run InBrowser ./web

lint: vet
	$(LINTER) run ./... ./testdata/agents ./testdata/models ./testdata/tools ./testdata/wine

vet:
	go vet -tags agents,browser,models,tools,wine ./... ./testdata/agents ./testdata/models ./testdata/tools ./testdata/wine

# These install the real agents, and need Linux, npm and Python.
test-agents:
	testdata/agents/install.sh
	go test -tags agents -count=1 -timeout=30m ./testdata/agents

# This needs clang, lld and wasi-libc, whose root is WASI_SYSROOT.
WASI_SYSROOT ?= /usr
test-c-adapter: build
	clang --target=wasm32-wasi --sysroot="$(WASI_SYSROOT)" -O2 -Wall -Wextra -Wl,-z,stack-size=1048576 -o bin/jot.wasm docs/examples/c-adapter/jot.c
	bin/knack adapter test bin/jot.wasm docs/examples/c-adapter/testdata

# This installs others' tools for skills in TOOLS, and needs Node 22.20, Python and minisign.
TOOLS ?= $(or $(TMPDIR),/tmp)/knack-tools
test-tools: build
	testdata/tools/install.sh "$(TOOLS)"
	PATH="$(CURDIR)/bin:$(abspath $(TOOLS))/bin:$$PATH" CORPUS="$(abspath $(CORPUS))" go test -tags tools -count=1 -v ./testdata/tools

# This runs the Windows program under Wine, and the PowerShell that it writes in pwsh. It needs wine, pwsh and GNU ld on the PATH.
test-windows:
	GOOS=windows GOARCH=amd64 go build -ldflags=-w -o bin/knack.exe ./cmd/knack
	KNACK_EXE="$(CURDIR)/bin/knack.exe" go test -vet=off -tags wine -count=1 -v -timeout=30m ./testdata/wine

record-logs:
	testdata/agents/install.sh
	go test -tags agents -count=1 -timeout=30m ./testdata/agents -update
	go test ./core -run 'TestAdapters$$/^(gemini-cli|copilot-cli|pi|qwen-code)$$' -update

# This installs llama.cpp and two small models in MODELS, and needs micromamba, Python and curl.
MODELS ?= $(or $(TMPDIR),/tmp)/knack-models
test-models:
	testdata/models/serve.sh "$(MODELS)" go test -tags models -count=1 -v -timeout=60m ./testdata/models

# CORPUS is a folder whose claude-code folder holds transcripts. Without it, only what needs no real logs is measured.
# With it, this needs npm, and room for twelve times the transcripts in TMPDIR.
# EMBEDDING_URL, which testdata/models/serve.sh sets, adds real embeddings.
# MEMBERS are the sizes of team to try, of which the first must meet the target.
MEMBERS ?= 2000
bench:
	@go run ./core/internal/trial/bench
	@echo
	@$(MAKE) -s build
	@go run ./internal/bench daemon "$(CURDIR)/bin/knack"
	@echo
	@go run ./internal/bench hint "$(CURDIR)/bin/knack"
	@echo
	@go run ./internal/bench pages "$(CURDIR)/bin/knack"
	@echo
	@go run ./internal/bench team "$(CURDIR)/bin/knack" $(MEMBERS)
ifneq ($(CORPUS),)
	@echo
	@test -d "$(CORPUS)/claude-code" || \
	{ echo 'usage: make bench CORPUS=DIR, with Claude Code transcripts below DIR/claude-code' >&2; exit 2; }
	@npm install --silent --prefix "$(TOOLS)/ccusage" ccusage@20.0.24
	@chmod +x "$(TOOLS)"/ccusage/node_modules/@ccusage/*/bin/ccusage
	@go run ./internal/bench learn "$(CURDIR)/bin/knack" "$(abspath $(CORPUS))/claude-code" "$(abspath $(TOOLS))"/ccusage/node_modules/@ccusage/*/bin/ccusage
	@echo
	@go run ./internal/bench redaction "$(abspath $(CORPUS))/claude-code"
	@echo
	@go run ./internal/bench scale "$(CURDIR)/bin/knack" "$(abspath $(CORPUS))/claude-code"
	@echo
	@go run ./internal/bench growth "$(CURDIR)/bin/knack" "$(abspath $(CORPUS))/claude-code"
	@echo
	@test ! -d "$(CORPUS)/codex/git-sync" || go run ./internal/bench tokens "$(CURDIR)/bin/knack" $(abspath $(wildcard $(CORPUS)/*/git-sync))
	@$(MAKE) -s bench-search
endif

# This is the part of make bench that measures search. EARLIER is another build of knack to compare its times with.
SEEDS ?= 1 2
bench-search: build
	@go run ./internal/bench errors "$(CURDIR)/bin/knack" "$(abspath $(CORPUS))" $(SEEDS)
	@echo
	@go run ./internal/bench search "$(CURDIR)/bin/knack" "$(abspath $(CORPUS))/claude-code" $(abspath $(EARLIER))
	@go run ./core/internal/index/bench -embeddings "$(EMBEDDING_URL)" "$(abspath $(CORPUS))/claude-code"

# This scores both writers on the logs below CORPUS, against the lessons that KEY lists, for PROJECTS or else for all.
# It writes each project's request to REPLIES, and takes a model's reply from PROJECT.json there.
KEY     ?= $(CORPUS)/lessons.json
REPLIES ?= $(or $(TMPDIR),/tmp)/knack-replies
eval:
	@test -d "$(CORPUS)" || { echo 'usage: make eval CORPUS=DIR [KEY=FILE] [REPLIES=DIR] [PROJECTS="NAME..."]' >&2; exit 2; }
	@$(MAKE) -s build
	@go run ./internal/bench eval "$(CURDIR)/bin/knack" "$(abspath $(CORPUS))" "$(KEY)" "$(abspath $(REPLIES))" $(PROJECTS)

# This builds the archives of a release in dist, and publishes nothing. It needs GoReleaser 2.11 or later.
snapshot:
	$(RELEASER) release --snapshot --clean

# This installs xskill, which fails with openai 3, in TOOLS. It needs Linux, Python, unshare and ip.
bench-xskill: build
	python3 -m venv "$(TOOLS)/xskill" && "$(TOOLS)/xskill/bin/pip" install --quiet --disable-pip-version-check xskill==0.7.0 openai==2.54.0 agno==3.1.10
	go run -exec 'unshare --map-root-user --net --pid --kill-child' ./internal/bench xskill "$(CURDIR)/bin/knack" "$(abspath $(CORPUS))/claude-code" "$(abspath $(TOOLS))/xskill/bin/xskill"

# Nothing is kept, so nothing is optimised or made ready for a debugger.
cross:
	GOOS=darwin GOARCH=arm64 go build -gcflags='all=-N -l -dwarf=false' -ldflags=-w ./cmd/knack ./sdk/...
	GOOS=windows GOARCH=amd64 go build -gcflags='all=-N -l -dwarf=false' -ldflags=-w ./cmd/knack ./sdk/...

# The built adapters are committed so that `go install` works. With the Go
# version in go.mod, these flags make the same bytes on any machine.
adapters: $(ADAPTERS:%=$(BUILTIN)/%.wasm)

$(BUILTIN)/%.wasm: FORCE
	GOOS=wasip1 GOARCH=wasm GOFLAGS= go build -trimpath -buildvcs=false -ldflags='-s -w -buildid=' -o $@ ./adapters/$*
	go run ./adapters/$* describe > $(@:.wasm=.json)

check-adapters:
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && \
	$(MAKE) -s adapters BUILTIN="$$fresh" && \
	diff -rq -x '*.go' "$$fresh" $(BUILTIN) || { echo 'the built adapters are stale: run make adapters' >&2; exit 1; }
