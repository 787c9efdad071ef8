package threshold

// Recipes.
const (
	// RecipeSessionsPer is how many of a project's sessions raise by one the number that a recipe needs,
	// since two of many can agree by chance. RecipeSessionsAtMost is the highest that it gets.
	RecipeSessionsPer    = 60
	RecipeSessionsAtMost = 5
	// RecipePasses is the share of the sessions that tried a command in which it must have passed.
	RecipePasses = 20
	// RecipeMissingLately is how many sessions retire a command by finding it missing since it last passed,
	// and RecipeFailedLately how many do so by failing in any way.
	RecipeMissingLately = 2
	RecipeFailedLately  = 4
	// RecipeSuccessors is how many sessions supersede a command by using another, which none used before it last passed.
	// As many supersede a flag or a value.
	RecipeSuccessors = 3
	// RecipeOwnWeight is how much more a session counts for the project's own task than for a bare tool,
	// and RecipeFullWeight how much more for a task such as test:ci than for the plain one.
	RecipeOwnWeight  = 3
	RecipeFullWeight = 4
	// RecipeValue is the share of a form's sessions that must give an argument one value for it to be shown.
	RecipeValue = 60
	// RecipeSetting is the same for the setting of a check.
	RecipeSetting = 25
	// RecipeValueLength is the most bytes of a value that is shown.
	RecipeValueLength = 80
	// RecipeWord is the share of the sessions that describe a command whose descriptions must have a word for it to be in the label.
	RecipeWord = 50
	// RecipeLabelLength is the most bytes of a description that can be a label.
	RecipeLabelLength = 70
	// RecipeToolSessions is how many sessions must run a tool that only descriptions name a purpose for.
	RecipeToolSessions = 3
	// RecipeSource is the share of a generator's sessions that must have edited a kind of file for that to be its source.
	RecipeSource = 70
	// RecipeEchoRuns is how many of a task's latest runs are read for what it runs, and RecipeEchoes how many of those commands are shown.
	RecipeEchoRuns = 20
	RecipeEchoes   = 2
	// RecipeEchoed is the share of the sessions that show any such command that must show one for it to count.
	RecipeEchoed = 50
	// RecipeCommands is the most commands in one line.
	RecipeCommands = 6
)

// The line that gives a project's checks.
const (
	// CheckUsed is the share of the most used check's sessions that another needs, and BuildUsed the share that a build needs.
	CheckUsed = 10
	BuildUsed = 25
	// CheckLength is the most bytes of a command in it. A longer one gets its own line.
	CheckLength = 100
)

// Test filters that do nothing.
const (
	// FilterSuite is the fewest tests in a suite that shows whether a filter works.
	FilterSuite = 5
	// FilterIdle is the share of the suite's tests that a run must report for its filter to have done nothing.
	FilterIdle = 80
	// FilterIdleRuns is the share of a filter's runs in which it must have done nothing.
	FilterIdleRuns = 80
)

// Customs of committing and releasing.
const (
	// CustomSessions must keep to a custom, and be CustomKept of the sessions that had the chance.
	CustomSessions = 3
	CustomKept     = 70
	// ChangelogKept is the share of the sessions that change code which must add to a changelog. Not every change is one that users notice.
	ChangelogKept = 33
	// ChangelogAtRelease is the share of the sessions that edit a changelog which must be releasing, for it to be written at release time.
	// Fewer than ChangelogStray of the sessions that change code may then edit it.
	ChangelogAtRelease = 50
	ChangelogStray     = 10
	// ReleaseStep is the share of the releasing sessions that must run a command or edit a file for it to be part of a release.
	ReleaseStep = 50
	// ReleaseFiles is the most files that the line names.
	ReleaseFiles = 4
)

// Pitfalls.
const (
	// PitfallSessionsPer and PitfallSessionsAtMost are for a lint rule what RecipeSessionsPer and RecipeSessionsAtMost are for a recipe.
	PitfallSessionsPer    = 10
	PitfallSessionsAtMost = 5
	// PitfallWording is the share of the sessions behind a rule's commonest wording that a fuller wording needs.
	PitfallWording = 80
	// PitfallMessageLength and PitfallExampleLength are the most bytes of a rule's message and of its example.
	PitfallMessageLength = 140
	PitfallExampleLength = 70
	// PitfallGaps is the most names and numbers that may be left out of a message, and PitfallWords the fewest words that must be left.
	PitfallGaps  = 2
	PitfallWords = 3
	// PitfallMendSessions must answer a rule alike, and be PitfallMend of those that answered it.
	// For a comment that waives the rule, they must be PitfallWaiver.
	PitfallMendSessions = 3
	PitfallMend         = 51
	PitfallWaiver       = 66
)

// Procedures.
const (
	ProcedureSteps      = 8
	ProcedureParameters = 4
	// ProcedureUsual is the share of the sessions that ran a procedure's main command which must have run all of it.
	ProcedureUsual = 50
	// ForgedSteps is the most steps of a draft from one session.
	ForgedSteps = 30
)

// Proposals for commands and conventions that no skill covers.
const (
	GapRuns    = 25
	GapCommits = 10
)

// DocumentedWords is the share of a rule's longer words that one line of the checkout's instructions must have, to say it already.
const DocumentedWords = 80
