package demo

// config lets trials run on the few sessions of a small team, and has a hand edit taken at once.
const config = `canary:
  min_samples: 3
  max_samples: 10
  max_days_hold: 60
watcher:
  edit_settle_seconds: 0
`

// A chapter is some days of work, a pass over their logs, and what a person then does.
type chapter struct {
	days int
	work []work
	then []deed
}

// work is some sessions in one of the projects. Each takes up the project's next task, and goes through the named parts.
type work struct {
	sessions       int
	project, parts string
	// loads is the side of the project's checks that the sessions load first, if any.
	loads side
}

type side string

const (
	unaided side = ""
	live    side = "main"
	onTrial side = "staging"
)

// Words by which the plot finds a skill, whatever it comes to be called.
var checksOf = map[string]string{"ledger": "LEDGER_TEST_DB", "storefront": "build:theme", "tiles": "cargo clippy"}

// plot is five weeks of a team's work. What comes of it is up to the pipeline; the comments say what it aims at.
var plot = []chapter{
	{days: 8, work: []work{ // the first skills
		{2, "ledger", "test-fails test lint-fails lint replay commit", unaided},
		{1, "ledger", "test-fails test lint-fails lint replay", unaided},
		{1, "ledger", "test-fails test lint rule-money", unaided},
		{3, "storefront", "test-fails test e2e branch release", unaided},
		{1, "storefront", "test visual-flakes rule-strings", unaided},
		{3, "tiles", "test-fails test clippy seed", unaided},
	}, then: []deed{
		freeze("storefront", "support/<topic>"),
		edit("tiles", "--features fixtures", "The fixtures are large, so the first build is slow."),
	}},
	{days: 9, work: []work{ // they are used enough for two rewrites to go on trial, and a risky lesson waits
		{4, "ledger", "test lint", live},
		{3, "ledger", "test contract-fails contract migrations-fails migrations", live},
		{4, "storefront", "test e2e-parallel commit", live},
		{3, "storefront", "test e2e-parallel visual-flakes commit", live},
		{2, "tiles", "test clippy profile", unaided},
		{1, "tiles", "test clippy rule-unsafe", live},
	}},
	{days: 10, work: []work{ // one trial is won and one shows nothing
		{2, "ledger", "test contract-fails contract migrations-fails migrations", live},
		{2, "ledger", "test contract-fails contract migrations-fails migrations corrected", live},
		{4, "ledger", "test contract migrations", onTrial},
		{4, "storefront", "test e2e-parallel commit", live},
		{4, "storefront", "test e2e-parallel commit", onTrial},
		{1, "storefront", "test visual-flakes", live},
		{1, "storefront", "test visual-flakes", onTrial},
		{1, "tiles", "clippy seed-coast", unaided},
	}},
	{days: 4, work: []work{ // another trial begins
		{3, "ledger", "test golden-fails golden lint", live},
		{1, "ledger", "test migrations rule-migrations", live},
	}},
	{days: 4, work: []work{ // it is too early to call; two commits with a longer hook are too few for a rewrite; the fix that was edited is no longer needed
		{2, "ledger", "test golden-fails golden", live},
		{2, "ledger", "test lint commit-formats", live},
		{3, "ledger", "test golden lint", onTrial},
		{1, "ledger", "test golden lint-fails lint", onTrial},
		{4, "tiles", "test-plain clippy", unaided},
	}, then: []deed{
		join("ci-runner", "ledger", "storefront", "tiles"),
		join("laptop", "ledger", "storefront"),
		propose("laptop", "ledger", "minor units", "- Write each amount in a log line with its currency."),
	}},
}
