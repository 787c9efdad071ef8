package guard

// The guards of a fix, in the order in which it meets them.
var (
	OnlyFollowed    = define("only-followed", "it worked only where the agent had been told to try it")
	NotSeenToPass   = define("not-seen-to-pass", "no run with it was seen to pass: the command failed in another way, or its status was hidden")
	OutsideProject  = define("outside-project", "the command ran outside the checkout, or by a path on one machine")
	CommonKnowledge = define("common-knowledge", "git or a shell utility explains this itself")
	DoesLess        = define("does-less", "the command passed by doing less, or other work, than the one that failed")
	OneCure         = define("one-cure", "only one session got past the error this way, and nothing shows that this was why")
	FewTookIt       = define("few-took-it", "too few of the sessions that met the error went on to this command")
	PassesUnaided   = define("passes-unaided", "the error often goes away without it")
	InnocentFlag    = define("innocent-flag", "the error does not name the flag, and the command has passed with it")
	OftenFails      = define("often-fails", "it left the error in place as often as it cured it")
	HarmlessError   = define("harmless-error", "commands that pass often print the same error")
	Habit           = define("habit", "agents run this command whether or not the error comes, so it may be a coincidence")
	SeveralCures    = define("several-cures", "other commands were run with it each time, and any of them may be the cure")
	VagueError      = define("vague-error", "the error only says that something failed, so the fix cannot be tied to it")
	UnclearCommand  = define("unclear-command", "its runs differ too much to be written as one command")
	RareSlip        = define("rare-slip", "it mends a wrong guess that few of the project's sessions made")
	BetterFix       = define("better-fix", "another fix has more evidence for the same failures")
	ErrorReturned   = define("error-returned", "in the latest sessions the error came back although the fix was applied")
	ValueChanged    = define("value-changed", "the latest sessions had to give it another value")
	NoLongerNeeded  = define("no-longer-needed", "in the latest sessions the command passed without it")
)

// The guards of an error that recurs and has no fix.
var (
	NoSureFix = defineForWriter("no-sure-fix", "the error recurs, but no change to a command is known to cure it")
	EditLoop  = define("edit-loop", "it is the ordinary work of editing: the next change to the code mends it")
)
