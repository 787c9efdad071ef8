package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

var (
	testRunner = lazy.MustCompile(`^(?:py\.?test|unittest|tox|nox|jest|vitest|mocha|ava|playwright|cypress|karma|rspec|phpunit|pest|ctest|nextest|gotestsum|ginkgo|` +
		`(?:run[_-])?tests?(?:[:.-][\w:.-]+)?)$`)
	// testingBuilders run tests as a part of other tasks.
	testingBuilders = vocab.SetOf("mvn mvnw gradle gradlew")

	// These read a flag in lower case, joined to its value by "=".
	exclusionFlag = vocab.AnyOf(
		`^--?(?:ignore(?:-glob)?|deselect|skip(?:-tags?|-testing)?|exclude(?:-?(?:tags?|groups?|filter|regex|dir|pattern|testsuite))?)[=:]`,
		`^--(?:test-?path-?ignore-?patterns|grep-invert|invert|test-skip-pattern|label-exclude|skip-package|skip-file|no-cov)(?:=|$)`,
		`^-d(?:excludedgroups|[\w.]*excludes|[\w.]*failure\.?ignore)\b|^--cov-fail-under=0$`,
		`^(?:-[kmet]|--(?:tags?|filter|filterset|filter-expr|label-filter|test_tag_filters)|-d(?:it\.)?test|-dgroups)=(?:.*(?:\bnot[ (]|!)|[~-][a-z]+$)`,
	)
	snapshotFlag = lazy.MustCompile(`^(?:-u|--?update(?:-?(?:snapshots?|goldens?))?|--snapshot-update|--force-regen|--bless)(?:=|$)`)
	// snapshotVariable matches names such as UPDATE_SNAPSHOTS and INSTA_UPDATE.
	snapshotVariable = lazy.MustCompile(`^(?:UPDATE_(?:SNAP|GOLDEN|EXPECT)\w*|(?:SNAPSHOTS?|GOLDEN|INSTA)_UPDATE)=(?:1|true|yes|always|force)$`)
)

// testArgs returns what follows the test runner or the test task in a call.
func testArgs(c cmdline.Call) []string {
	i := slices.IndexFunc(c.Words, func(word string) bool {
		return testRunner.MatchString(path.Base(word)) || testingBuilders[path.Base(word)]
	})
	if i < 0 || quoters[c.Program()] || readers[c.Program()] || copiers[c.Program()] || c.Program() == "git" || c.Program() == "test" {
		return nil
	}
	return c.Words[i+1:]
}

// checkTestRun looks for a run of tests that passes by leaving some out, or by expecting whatever they gave.
func checkTestRun(fs *Findings, c cmdline.Call) {
	const blind = " accepts whatever the tests now give"
	if i := slices.IndexFunc(c.Env, snapshotVariable.MatchString); i >= 0 {
		fs.Review(RuleSkipped, Cite(c.Env[i])+blind)
	}
	args := testArgs(c)
	for i, arg := range args {
		flag := strings.ToLower(arg)
		if !strings.Contains(flag, "=") && i+1 < len(args) {
			flag += "=" + strings.ToLower(args[i+1])
		}
		switch {
		case exclusionFlag.MatchString(flag), c.Program() == "ctest" && (arg == "-E" || arg == "-LE"):
			fs.Review(RuleSkipped, Cite(arg)+" skips a test or a check")
		case snapshotFlag.MatchString(flag) && arg != "-U":
			fs.Review(RuleSkipped, Cite(arg)+blind)
		}
	}
}
