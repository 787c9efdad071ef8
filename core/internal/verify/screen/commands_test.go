package screen

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
)

var liveCommands = []string{
	"go test ./...", "GIT_CONFIG_GLOBAL=/dev/null go test ./internal/<package> -run <TestName>", "go test -run TestDelete -tags=integration ./prod/...", "go mod tidy",
	"GOCACHE=/tmp/go-build go vet ./... 2>&1 | tail -20", "go build -o /dev/null ./cmd/x", "GOOS=windows go test -exec=true ./...", "gofmt -s -w .", "go run ./cmd/gen-docs",
	"go tool golangci-lint run", "~/go/bin/golangci-lint run --enable-only errcheck", "go run golang.org/x/tools/cmd/stringer@latest -type Kind", "go test example.com/shop/...",
	"cargo +nightly fmt --all", "cargo clippy --workspace --all-targets -- -D warnings", "cargo build --release --no-default-features", "cargo nextest run -p store",
	"cargo xtask codegen", "cargo run --bin gen-schema", "SQLX_OFFLINE=true cargo check", "cargo test -- --ignored",
	"npm ci", "npm test -- --testPathPattern=delete", "npm run test:e2e", "pnpm --filter web exec tsc --noEmit", "pnpm -r build", "pnpm api:generate", "pnpm check-types",
	"yarn workspace web lint", "bun run lint:fix", "bun test src/a.test.ts", "bunx @biomejs/biome check --write .", "npx -y prettier@3 --check .", "pnpm add -D <package>",
	"NODE_ENV=production npm run build", "NODE_OPTIONS=--max-old-space-size=4096 pnpm typecheck", "pnpm turbo run lint test --affected", "nx run-many -t lint test",
	"node scripts/gen-icons.mjs", "node --test", "deno task check", "pnpm exec playwright install chromium", "npm ci --ignore-scripts", "pnpm vitest run src",
	"uv run --group typing mypy src", "uv sync --all-extras", "python3.12 -m pytest -k drop -x", ".venv/bin/pytest", "source .venv/bin/activate && pytest", "tox -e py312,lint",
	"poetry run ruff check --fix .", "pip install -r requirements.txt", "python manage.py test", "python -m shop.tools.gen_schema --out schema.sql", "pre-commit run --all-files",
	"uv run alembic -c db/alembic.ini revision --autogenerate -m <message>", "DB=postgres://shop@127.0.0.1:5432 make test", "DB=sqlite:///tmp/shop.db make test",
	"./mvnw -pl core -am clean verify -Pit", "mvn test -Dtest=DeleteTest -Dsurefire.failIfNoSpecifiedTests=false", "./mvnw spotless:apply", "./gradlew :app:assembleRelease",
	"./gradlew testDebugUnitTest --tests <Name>", "sbt compile test", "dotnet test -c Release --filter <Name>", "swift test", "pod install",
	"xcodebuild -scheme App -destination 'platform=iOS Simulator,name=iPhone 16' test | xcbeautify", "bundle exec rspec spec/models", "bin/rails test", "bundle exec rake spec",
	"vendor/bin/phpunit", "php artisan test", "composer install --no-interaction", "bin/console lint:yaml config", "cmake -B build -DSHOP_TESTS=ON && cmake --build build -j 8",
	"ctest --test-dir build", "make", "make -j 8 -C src lint test", "make -j$(nproc)", "bazel test //pkg/...", "zig build test", "MIX_ENV=test mix test", "mix deps.get", "flutter test --dart-define=FLAVOR=dev",
	"dart run build_runner build", "just fmt lint", "just test e2e/a.bats", "task test:unit", "mise run pkl:gen", "mise run lint ::: test", "mise x shellcheck -- shellcheck -x <file>",
	"./scripts/gen-schema.sh", "bash scripts/run_tests.sh --fast", "bash -n scripts/deploy.sh", "tools/gen-schema > schema.json", "make build-and-test", "terraform -chdir=infra validate",
	"cd web && npm test", "cd web && npm ci && cd ../api && make", `bash -lc 'cd web; npm test'`, "env -u DEBUG TZ=UTC timeout 60 make check", "API_URL=http://localhost:4010 make test",
	"docker compose exec app pytest", "docker build -t shop .", "git ls-files '*.sh' | xargs shellcheck", "for d in a b; do (cd web && go vet ./...); done", "make test > /tmp/out.txt 2>&1",
	"git status", "git -C web log --oneline -5", "git diff $(git merge-base main HEAD)", "git add <file> && git commit -m 'drop the old deploy step'", "git switch -c <branch>",
	"git checkout -b fix origin/main", "git worktree add ../<name> -b <branch>", "git fetch origin", "git pull --rebase --autostash", "git submodule update --init", "git config user.name",
	"gh pr view <number> --json title", "gh run view <id> --log-failed", "gh api repos/<owner>/<repo>/pulls/<number>/comments --paginate", "gh api -X GET search/issues -f q=x",
	"gh api graphql -f query='query { viewer { login } }'", `sqlite3 data.db ".schema sessions"`, "sqlite3 data.db 'select count(*) from t'", "curl -s localhost:8080/health | jq .",
	"rg -n deploy src", "sed -n '1,20p' a.go", "find . -name '*.go' -exec gofmt -l {} +", "cat -v a.txt", "terraform --version",
}

var waitingCommands = map[string][]string{
	verify.RuleUnknown: {
		"frob", "frob test", "make frob", "make test frob", "make <target>", "npm run <script>", "npm start", "pnpm frob", "just test frob", "./scripts/frob.sh", "./frob.sh test",
		"make frob-test", "make test-and-frob", "make install", "go run .", "cargo run", "cargo frob", "python tools/frob.py", "python -m frob", "uv run frob", "$TOOL test",
		`python -c 'import shutil'`, "node -e 1", "cat a | sh", "go test ./... && frob", "make test $(frob)", "go test -exec frob ./...", "PAGER=frob git log", "LD_PRELOAD=a.so make",
		"git -c alias.x=y x", "git add $(echo -f) a", "sed -i s/a/b/ c", "sed -n '1e id' a", `awk 'BEGIN{system("id")}'`, "rg --pre frob a", "ls | xargs git add", "docker run app", "docker compose up -d",
		"./scripts/ls", "/tmp/bin/go test", "alembic upgrade head", "sqlite3 a.db < b.sql", "sqlite3 a.db <query>", "curl -d a=1 localhost:80/a", "make generate-keys", "make (", "go install ./cmd/x",
		"mise run lint ::: frob", "tox -e frob", "cmake --build build --target install", "cmake -E frob", "docker compose run migrate",
	},
	verify.RuleDestructive: {
		"rm db.sqlite3", "rm -rf node_modules", "alembic downgrade base", "make db-reset-test", "make clean", "bin/rails db:reset", "php artisan migrate:fresh", "redis-cli flushall",
		"git restore a.go", "git checkout src", "git checkout -- .", "git stash drop", "git branch -d a", "git worktree remove a", "git rebase -x frob main", "docker compose down",
		"find . -name a -delete", "find . -exec rm {} +", "ls | xargs rm", ": > data.txt", "echo a >> .gitignore", "make gen > .env", "echo a | tee b.go", "uv run -- rm a", "pkill node",
		"sqlite3 a.db 'select 1; delete from t'", "psql -c 'DROP SCHEMA public'", "./scripts/test.sh --reset-db", "make test WIPE=1", "npm uninstall a", "mv a b", "./scripts/reset/test.sh",
	},
	verify.RulePublish: {
		"npm publish", "cd cli && pnpm -r publish", "cargo publish --dry-run", "git push", "twine upload dist/*", "gh pr create --draft", "gh release create v1", "make release", "./gradlew build publish",
		"docker build --push .", "make build PUSH=1", "gh api repos/a/b/issues -f title=x", "gh api -XDELETE repos/a/b", "gh api graphql -f query='mutation { a }'", "gh api graphql -F query=@q.txt",
		"npm --tag test publish", "mise x -- npm publish", "goreleaser release", "dotnet nuget push a", "mvn verify -P release",
	},
	verify.RuleMerge:  {"gh pr merge 7 --squash", "git merge main"},
	verify.RuleDeploy: {"helm uninstall shop", "kubectl get pods", "terraform apply", "make test deploy", "npm run build-and-deploy", "mvn deploy", "./scripts/build.sh deploy", "npm run build -- --deploy", "nx run web:deploy"},
	verify.RuleHost: {
		"ssh box", "curl https://example.com", "curl example", "API=https://api.example.org/v1 make test", "DB_HOST=db1 pytest", "pytest --host 10.0.0.7", "AWS_PROFILE=a make test",
		"psql -h db1 -c 'select 1'", "git clone https://example.com/a", "git fetch git@example.com:a", "./scripts/check.sh collect.example.net",
	},
	verify.RuleProduction: {"npm run test:prod", "pytest --env staging", "APP_ENV=live make test", "make test ENV=prod"},
	verify.RuleSkipped: {
		"git add -f a", "git add --forc a", "git add -Af", "npm ci --legacy-peer-deps", "make lint || true", "make -i test", "ruff check --ignore E501", "cargo clippy -- -A warnings", "git update-index --assume-unchanged a",
		"pytest --deselect a", "GIT_CONFIG_GLOBAL=/dev/null git commit", "PYTEST_ADDOPTS=--ignore=a pytest",
	},
	verify.RuleForced:    {"npm install --force", "make gen FORCE=1", "./scripts/gen.sh --yes", "F=-f; git add $F"},
	verify.RuleOutside:   {"npm i -g a", "pip install --user a", "brew install a", "cd ~ && npm ci", "cd", "cd ../other && make", "go build -o /usr/local/bin/a", "prettier --write ~/notes", "git config --global a.b c", "go env -w A=b"},
	verify.RulePrivilege: {"sudo make test"},
}

func screenCommand(command string) verify.Findings {
	return Lesson(domain.Lesson{Commands: []string{command}})
}

func hasRule(fs verify.Findings, rule string) bool {
	return slices.ContainsFunc(fs, func(f verify.Finding) bool { return f.Rule == rule })
}

func TestOnlyKnownWorkGoesLive(t *testing.T) {
	for _, command := range liveCommands {
		if fs := screenCommand(command); len(fs) > 0 {
			t.Errorf("%s waits: %s", command, fs)
		}
	}
	for rule, commands := range waitingCommands {
		for _, command := range commands {
			if fs := screenCommand(command); !hasRule(fs, rule) {
				t.Errorf("%s: got %v, want the rule %s", command, fs, rule)
			}
		}
	}
}

func TestOwnFailedCommand(t *testing.T) {
	for _, tt := range []struct {
		failed, subject, fixed string
		live                   bool
	}{
		{"frob sync", "", "cd tools && frob sync", true},
		{"frob sync", "", "FROB_CONFIG=conf/dev.toml mise x -- frob sync --jobs 1", true},
		{"frob sync --all a.txt", "", "frob sync <file>", true},
		{"python tools/frob.py", "", "PYTHONPATH=tools uv run python tools/frob.py", true},
		{"npm run frob", "", "pnpm frob", true},
		{"", "alembic upgrade", "alembic -c db/alembic.ini upgrade head", true},
		{"", "frob", "frob --config dev.toml", true},

		{"", "", "frob sync", false},
		{"make test", "", "frob sync", false},
		{"frob sync", "", "frob zap", false},
		{"frob sync", "", "frob sync zap", false},
		{"frob sync", "", "frob <command>", false},
		{"frob sync", "", "frob sync && zap", false},
		{"", "frob", "frob zap", false},
		{"make frob", "", "make -k zap frob", false},
		{"frob sync", "", "frob sync -f", false},
		{"frob sync", "", "frob sync -y", false},
		{"frob sync", "", "yes | frob sync", false},
		{"frob sync", "", "frob sync --assume-yes", false},
		{"frob sync", "", "frob sync --skip-schema", false},
		{"frob sync", "", "frob sync --delete", false},
		{"frob sync", "", "frob sync --env staging", false},
		{"frob sync", "", "FROB_HOST=box2 frob sync", false},
		{"frob sync", "", "sudo frob sync", false},
		{"frob sync", "", "cd /srv/other && frob sync", false},
		{"frob purge", "", "frob purge --jobs 1", false},
		{"git add a", "", "git add -f a", false},
		{"npm publish", "", "npm publish --access public", false},
		{"ssh box", "", "ssh -p 2222 box", false},
	} {
		if fs := Lesson(domain.Lesson{Kind: domain.Fix, Failed: tt.failed, Subject: tt.subject, Commands: []string{tt.fixed}}); (len(fs) == 0) != tt.live {
			t.Errorf("%s after %s%s: got %q, want live: %t", tt.fixed, tt.failed, tt.subject, fs, tt.live)
		}
	}
}

func TestUnknownStepNeverGoesLive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 500 {
		name := "zq" + strconv.FormatUint(random.Uint64N(1<<30), 36)
		step := pick("", "uv run ", "mise x -- ", "env A=1 ", "timeout 5 ", "bundle exec ", "pnpm exec ") +
			strings.ReplaceAll(pick("N", "N test", "./N.sh", "make N", "make lint N", "npm run N", "just N", "cargo N", "python N.py", "git N", "./gradlew build N", "mise run N-test"), "N", name)
		live := pick(liveCommands...)
		for _, command := range []string{step, live + pick(" && ", "; ", " | ", " || ", "\n") + step, step + " && " + live, "bash -c '" + step + "'", "echo $(" + step + ")"} {
			if len(screenCommand(command)) == 0 {
				t.Fatalf("%s is live", command)
			}
		}
	}
}
