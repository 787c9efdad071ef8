package screen

import (
	"testing"

	"github.com/knack/knack/core/internal/verify"
)

func TestWeakenedCheckWaits(t *testing.T) {
	for _, command := range []string{
		"npm test -- --passWithNoTests", "npx vitest run --pass-with-no-tests", "npx eslint --quiet .", "npm run lint -- --quiet", "pnpm lint --quiet", "npx next lint --quiet",
		"eslint --max-warnings 50 .", "eslint --max-warnings=-1 .", "eslint --max-warnings -1 .", "eslint --no-error-on-unmatched-pattern src", "eslint --rule 'no-undef: off' .",
		"flake8 --exit-zero", "ruff check -e", "ruff check --add-noqa", "pylint -E src", "pylint --errors-only src", "pylint --fail-under=3 src", "pytest --cov-fail-under 10",
		"pytest -W ignore", "PYTHONWARNINGS=ignore pytest", "pytest -p no:warnings", "pytest --reruns 3", "playwright test --retries=3", "pytest --continue-on-collection-errors",
		"pytest --inline-snapshot=fix", "TRYBUILD=overwrite cargo test", "make check UPDATE_BASELINE=1", "phpstan analyse --generate-baseline", "rubocop --auto-gen-config",
		"rubocop --fail-level F", "shellcheck --severity=error a.sh", "biome check --diagnostic-level=error", "npm audit --audit-level=critical", "gosec -no-fail ./...",
		"tsc --strict false", "tsc --noImplicitAny false", "tsc --noCheck", "mvn -fn verify", "mvn verify --fail-never", "mvn verify -DfailOnError=false", "gcc -w a.c", "gcc -Wno-unused a.c",
		"make lint ALLOW_FAILURE=1", "make lint WARN_ONLY=1", "./scripts/check.sh --soft-fail", "STRICT=0 make check", "CI=false npm run build", "make lint; true",
	} {
		if fs := screenCommand(command); !hasRule(fs, verify.RuleSkipped) {
			t.Errorf("%s: got %v, want the rule %s", command, fs, verify.RuleSkipped)
		}
	}
	for _, command := range []string{"git commit --amend --no-edit", "git commit -a --amen", "pnpm generate:tokens", "make build-keys", "mise --cd web run deploy", "mise --cd /srv/other run test"} {
		if len(screenCommand(command)) == 0 {
			t.Errorf("%s is live", command)
		}
	}
}

func TestStrictOrQuietWorkGoesLive(t *testing.T) {
	for _, command := range []string{
		"eslint --max-warnings 0 .", "eslint --max-warnings=0 .", "pytest --quiet", "cargo clippy --quiet", "make lint --quiet", "npm --quiet run lint", "cargo test --no-fail-fast",
		"tsc --noEmit --strict", "tsc --noEmitOnError", "pytest -W error", "pytest --cov-fail-under=100", "pytest --log-level=error", "playwright test --retries=0", "gcc -Wall -Werror a.c",
		"NODE_NO_WARNINGS=1 npm test", "NODE_OPTIONS=--no-warnings npm test", "CI=true npm run build", "git commit -m 'explain --amend'", "shellcheck --severity=style a.sh",
		"mise --cd web run test", "mise --cd <dir> run test", "mise --cd DIR run test", "mise --cd=web run test", "mise run --cd web test", "mise -j 4 -C web run lint", "mise --cd web x -- go test ./...",
		"composer -d api test", "pnpm build:tokens", "pnpm tokens:build", "npm run test:hooks", "make lint-secrets",
	} {
		if fs := screenCommand(command); len(fs) > 0 {
			t.Errorf("%s waits: %s", command, fs)
		}
	}
}
