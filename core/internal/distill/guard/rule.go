package guard

// The guards of rules.
var (
	Replaced = define("replaced", "you later took it back, or said something else on the same subject")
)
