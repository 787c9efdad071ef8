package guard

// The guards by which later sessions speak against a fix, whoever wrote it.
var (
	ErrorReturned  = define("error-returned", "in the latest sessions the error came back although the fix was applied")
	ValueChanged   = define("value-changed", "the latest sessions had to give it another value")
	NoLongerNeeded = define("no-longer-needed", "in the latest sessions the command passed without it")
)
