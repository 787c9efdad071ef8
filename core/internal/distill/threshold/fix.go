package threshold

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
