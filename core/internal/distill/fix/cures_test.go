package fix_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/fix"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
)

// cureOf returns the commands that cured a session's first event, with the one that passed last.
func cureOf(events session) string {
	run := daily([]session{events})[0]
	cure := fix.Cures(observe.Alone(run, observe.EndOfTime))["0"]
	commands := map[string]string{}
	for _, e := range run.Events {
		commands[e.ID] = e.Command
	}
	var steps []string
	for _, id := range append(cure.Prepared, cure.Passed) {
		steps = append(steps, commands[id])
	}
	return strings.Join(steps, "; ")
}

func TestCureIsTheRealRetryWithTheStepsBeforeIt(t *testing.T) {
	const unsigned, noConfig = "error: the key is locked\nfatal: failed to write commit object", "Error: no config at moor/jest.config.ts for jest"
	ok := func(commands ...string) (s session) {
		for _, command := range commands {
			s = append(s, passes(command, "ok"))
		}
		return s
	}
	failing := func(command, output string, rest ...string) session {
		return append(session{fails(command, output)}, ok(rest...)...)
	}
	for _, tt := range []struct {
		events session
		want   string
	}{
		{failing("git commit -m moor", unsigned, "git status", "git commit -m moor"), "git commit -m moor"},
		{failing("git commit -m moor", unsigned, "git status", "git fetch"), ""},
		{failing("pnpm --filter moor exec jest", noConfig, "pnpm --filter web exec tsc", "cd moor && npx jest"), "cd moor && npx jest"},
		{failing("pnpm --filter moor test", noBerth, "pnpm --filter web test"), ""},
		{failing("pnpm --filter moor test", noBerth, "pnpm --filter @harbour/moor test"), "pnpm --filter @harbour/moor test"},
		{failing("git push", noBerth, "git push --dry-run", "git pull --rebase", "git push"), "git pull --rebase; git push"},
		{failing("make -n deploy", noBerth, "BERTH=1 make -n deploy"), "BERTH=1 make -n deploy"},
		{failing("git commit -m moor", unsigned, "git commit -n -m moor"), "git commit -n -m moor"},
		{failing("pytest", noBerth, "pytest -n 2"), "pytest -n 2"},
		{failing("go test ./...", noBerth, "go test -run Moor ./..."), "go test -run Moor ./..."},
		{failing("./ship.sh", noBerth, "./ship.sh --no-dry-run"), "./ship.sh --no-dry-run"},
		{failing("./ship.sh", noBerth, "DRY_RUN=0 ./ship.sh"), "DRY_RUN=0 ./ship.sh"},
		{append(failing("make test", noBerth, "go test ./..."), failing("make test", noBerth, "BERTH=1 make test")...), "BERTH=1 make test"},
		{append(failing("psql -l", "FATAL: role ada does not exist", "createuser ada"), failing("psql -l", "FATAL: database ada does not exist", "createdb ada", "psql -l")...),
			"createuser ada; createdb ada; psql -l"},
		{failing("npm test", noBerth, "npm ci", "cat a.js", "npm run lint", "npm run codegen", "npm test"), "npm ci; npm run codegen; npm test"},
		{failing("npm test", noBerth, "node -e 'console.log(1)'", "sed -i s/a/b/ a.json", "npm test"), "sed -i s/a/b/ a.json; npm test"},
		{failing("npm test", noBerth, "npm ci", "./a", "./b", "./c", "./d", "./e", "npm test"), "npm ci; npm test"},
	} {
		if got := cureOf(tt.events); got != tt.want {
			t.Errorf("%s, then %s: got %q, want %q", tt.events[0].Command, tt.events[1].Command, got, tt.want)
		}
	}
}

func TestDryRunIsNoCureAndNoFix(t *testing.T) {
	for failed, rehearsals := range map[string][]string{
		"make deploy":              {"make -n deploy", "make deploy --just-print", "make deploy DRY_RUN=1", "DRYRUN=true make deploy", "make deploy-dry-run"},
		"git push":                 {"git push --dry-run", "git push -n", "git status"},
		"rsync -a site quay:":      {"rsync -an site quay:"},
		"kubectl apply -f a.yml":   {"kubectl apply -f a.yml --dry-run=client", "kubectl diff -f a.yml"},
		"terraform apply -var a=1": {"terraform plan -var a=1"},
		"bash ship.sh":             {"bash -n ship.sh"},
		"cargo test":               {"cargo test --no-run"},
	} {
		for _, rehearsal := range rehearsals {
			events := session{fails(failed, noBerth), passes(rehearsal, "ok")}
			if got := cureOf(events); got != "" {
				t.Errorf("%s is cured by %s", failed, got)
			}
			if lessons := lessonsOf(times(4, events...)); len(lessons) > 0 {
				t.Errorf("%s teaches %+v", rehearsal, lessons)
			}
		}
	}
	if lessons := lessonsOf(times(4, fails("make deploy", noBerth), passes("BERTH=1 make deploy", "ok"))); len(lessons) != 1 {
		t.Errorf("a real fix teaches %+v", lessons)
	}
}

func lessonsOf(sessions []session) []domain.Lesson {
	found := domain.LessonsOf(distill.Observe("harbour", daily(sessions), firstDay.AddDate(1, 0, 0)).Findings(""))
	return slices.DeleteFunc(found, func(l domain.Lesson) bool { return l.Kind != domain.Fix })
}
