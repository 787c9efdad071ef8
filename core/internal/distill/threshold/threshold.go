// Package threshold is the table of how much evidence each kind of finding needs.
// A session here is a root trajectory, and a share is a percentage.
package threshold

// Reaches reports whether part is at least the given share of whole.
func Reaches(part, whole, share int) bool { return 100*part >= share*whole }

// Any finding.
const (
	// Sessions must show it, on two different days.
	Sessions = 2
	// FewDays is how many days of logs are too few to ask for two different days.
	FewDays = 2
	// Cited is how many sessions a lesson cites in each role.
	Cited = 12
)

// Finding the cure of a failure.
const (
	// FixWithin is how many working commands after a failure are searched for its cure.
	FixWithin = 10
	// FixWithinAll is how many commands of any kind are.
	FixWithinAll = 50
	// SubstituteWithin is how many working commands after a failure may be its substitute.
	SubstituteWithin = 4
	// SubstituteAlike is the share of the shorter command's words that a substitute has in common with the failed one.
	SubstituteAlike = 45
	// SubstituteWords is how many words that must be, if the two run different programs.
	SubstituteWords = 2
)

// Believing a fix.
const (
	// FixCures is how many sessions a fix must have cured, unless one cure leaves no doubt.
	FixCures = 2
	// FixTaken is the share of the sessions that met an error which must have gone on to the same substitute.
	FixTaken = 50
	// FixUsers is how many sessions must have run a substitute at all.
	FixUsers = 2
	// FixUnaided is the share of a fix's cures at which the sessions that got past the error without it drop it.
	FixUnaided = 100
	// FixFirstUnaided is the same for a command to run first, since an error that passes by itself looks cured by any.
	FixFirstUnaided = 50
	// FixFailing is the share of the commands that print an error which must have failed.
	FixFailing = 70
	// FixNoHabit is the share of the sessions that ran a command which must have been cured by running it first.
	FixNoHabit = 40
	// FixTelling is how many words of an error, the command's own aside, must say what went wrong before another command is taught for it.
	FixTelling = 2
	// FixParameters is how many parameters the command of a fix may have.
	FixParameters = 3
	// FixWholeProgram is the share of a program's failing sessions under which one sub-command does not stand for them all.
	FixWholeProgram = 66
	// FixOverlap is the share of one fix's cures that another must speak of, for the two to be about the same failure.
	FixOverlap = 50
	// FixPaths is how many files or folders a fix lists before it names their common folder.
	FixPaths = 3
	// SlipSessionsPer is how many of a project's sessions raise by one the number that must make a wrong guess
	// before it earns a line. SlipSessionsAtMost is the highest that it gets.
	SlipSessionsPer    = 15
	SlipSessionsAtMost = 4
	// EditLoop is the share of an error's cures that, if they are edits, makes it the ordinary work of editing.
	EditLoop = 50
)

// Withdrawing a fix.
const (
	// FixFailedLately is how many sessions withdraw a fix by failing with it, or by changing its value, since it last worked.
	FixFailedLately = 2
	// FixUnneededLately is how many withdraw it by passing without it since then.
	FixUnneededLately = 3
	// FixUnrepairedLately is how many withdraw a formatter or the like, which mends only some of what a check finds.
	FixUnrepairedLately = 3
	// FixValues is how many of the latest values of a fix are checked for having been replaced.
	FixValues = 3
	// FixOutweighed is the share of a fix's own sessions that withdraws it in any of these ways, if that is fewer.
	FixOutweighed = 50
)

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

// What a person typed.
const (
	// TypedPrompt is the length in bytes above which a prompt is taken to be mostly pasted.
	TypedPrompt = 1500
	// ObjectionPrompt is the same for a prompt that is searched for objections.
	ObjectionPrompt = 1000
	// RefutedWithin is how many commands later a person can still reject one with "that is wrong".
	RefutedWithin = 2
	// RuleLength is the most bytes that a quoted rule may have.
	RuleLength = 220
	// PastedLength is the fewest bytes by which a sentence can be known as a copy of earlier output.
	PastedLength = 16
	// PastedWithin is how many events back that output may lie.
	PastedWithin = 2000
	// TemplateWords is how many words two sessions' prompts must share, sentence for sentence, to be a script's.
	TemplateWords = 28
	// ShortTemplateWords are enough if the prompt is all that was said, in each of ShortTemplateSessions.
	ShortTemplateWords    = 12
	ShortTemplateSessions = 3
	// FollowUpSeconds is the shortest pause before a follow-up prompt that shows a person behind a headless run.
	FollowUpSeconds = 20
)

// Rules.
const (
	// RequestWords is how many words that carry meaning a recurring request needs to be worth a writer's time.
	RequestWords = 3
	// HabitSessions must ask for a thing in one manner, or for one chore.
	HabitSessions = 3
	// SessionsPerAsking is how many sessions of the project raise that bar by one, for a manner.
	SessionsPerAsking = 100
	// MannerShare of the sessions that ask for the thing must ask in that manner.
	MannerShare = 15
	// RequestShare of the mentions of a thing in that manner must be requests for it.
	RequestShare = 40
	// ChoreShare of all sessions must ask for the chore.
	ChoreShare = 8
)

// A writer's line.
const (
	// RepeatedWish is how many sessions must ask for a thing before it is a rule, if none says that it is to last.
	RepeatedWish = 3
	// SharedWords is how many words a line must have in common with an item to rest on it.
	SharedWords = 2
	// RuleInOwnWords is the share of a rule's words that must be in what it cites.
	RuleInOwnWords = 25
	// SentenceInRule is the share of a short sentence's words that a rule must have, if it has fewer than SharedWords.
	SentenceInRule = 50
	// Rewording is the share of their words that two lines must have in common, for one to be the other reworded.
	Rewording = 40
	// RuleRepeated is the share of a rejected rule's words that a line must have to be that rule again.
	RuleRepeated = 80
	// CureWithin is how many calls after an error a written fix's command must have passed in.
	CureWithin = 50
	// FailingSessions is how many of the latest sessions must have only failed with a command for its line to be withdrawn.
	FailingSessions = 3
)
