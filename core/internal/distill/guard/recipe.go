package guard

// The guards of recipes and procedures.
var (
	SeldomPasses  = define("seldom-passes", "it failed in most of the sessions that tried it")
	NoLongerWorks = define("no-longer-works", "it says that it is deprecated, or the latest sessions found it gone or could not make it pass")
	Superseded    = define("superseded", "later sessions do the same with another command")
	NotTheUsual   = define("not-the-usual", "most sessions do this in another way")
	Obvious       = define("obvious", "any agent would do it unprompted")
	NoPurpose     = defineForWriter("no-purpose", "neither its name nor agents' descriptions say what it is for")
	NoUsualForm   = defineForWriter("no-usual-form", "sessions do not agree on its arguments, or nothing says what to put in them")
	ActsOutside   = defineForWriter("acts-outside", "it merges, deploys or acts on another machine, and counting cannot tell when that is wanted")
)

// The guards of pitfalls.
var (
	NotLint       = define("not-lint", "a compiler, a type checker or a test reports it, as they do in ordinary editing")
	BareTitle     = defineForWriter("bare-title", "the linter gives only the rule's title, which does not say how to keep to it")
	Unforeseeable = define("unforeseeable", "it is a slip or a matter of layout, which a warning in advance does not prevent")
)
