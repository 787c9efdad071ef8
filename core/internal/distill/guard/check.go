package guard

// The guards that refuse a writer's line.
var (
	Malformed    = define("malformed", "it is not one short line of a known kind")
	NoEvidence   = define("no-evidence", "it cites no item of the dossier")
	Unsupported  = define("unsupported", "the items that it cites are about something else")
	NotSaid      = define("not-said", "a rule must cite what a person typed, and no cited statement says this")
	NeverPassed  = define("never-passed", "it gives a command, flag or variable that was not seen to pass")
	NeverPrinted = define("never-printed", "no cited error has the words of its cause")
	BareCommand  = define("bare-command", "it has a command, a flag or an address outside backquotes")
	TooMany      = define("too-many", "the reply has more skills or lines than a project may have")
	Frozen       = define("frozen", "it belongs to a skill that you froze")
	Edited       = define("edited", "you edited the line that says this, and yours stays")
	Retired      = define("retired", "it belongs to a skill that you retired")
)

// The guards that let a writer's line wait for a person.
var (
	OneSession   = define("one-session", "only one session shows it")
	OneRequest   = define("one-request", "it may be a request for one task: it was not stated as lasting, and few sessions repeat it")
	LooselySaid  = define("loosely-said", "knack could not match it to the words that were typed")
	PiecedUp     = define("pieced-together", "its flags each passed, but never together in one command")
	CureNotShown = define("cure-not-shown", "its command passed, but was never what got a session past this error")
	NeverFailed  = define("never-failed", "it warns against a command that has only ever passed")
	OnlyNoted    = define("only-noted", "an agent noted it, and too few sessions bear it out")
	NotedWish    = define("noted-wish", "an agent noted it as a person's wish, and knack found no such typed words")
	NeverRun     = define("never-run", "its command, flag or address is only in an agent's note, and no session used it")
)

// The guards that let a dictated rule wait for a person.
var (
	AgentsRule  = define("agents-rule", "an agent proposed it, and only you can make it a rule")
	MembersRule = define("members-rule", "a member proposed it, and the whole team would follow it")
)

// The guards that withdraw a line of either writer.
var (
	GoneFromCheckout = define("gone-from-checkout", "the checkout no longer has a script, task or path that it names")
	StoppedWorking   = define("stopped-working", "its command has only failed in the latest sessions")
	NoteGone         = define("note-gone", "the agent's note that it rests on has been changed or deleted")
	LeftOut          = define("left-out", "a writer left it out of its reply")
	NoLongerFound    = define("no-longer-found", "mining the sessions again gives no such line")
	NotPlaced        = define("not-placed", "it stands, but its skill is full, frozen or on trial, or is not yet due for a rewrite")
)
