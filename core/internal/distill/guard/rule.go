package guard

// The guards of rules.
var (
	Scripted     = define("scripted", "a program sent it: it is in a template, or in the prompt of a headless run")
	Rewound      = define("rewound", "you rewound the turn in which you said it")
	Pasted       = define("pasted", "it was pasted from elsewhere")
	Passing      = define("passing", "it is about one turn, or names its own end")
	Replaced     = define("replaced", "you later took it back, or said something else on the same subject")
	Unclear      = defineForWriter("unclear", "it asks, hedges or points at something, so it cannot be quoted alone")
	MayBeFeature = defineForWriter("may-be-feature", "it may say how the product should behave, and not how to work")
	NotLasting   = defineForWriter("not-lasting", "you said it in several sessions, but nothing in it says that it is to last")
	Seldom       = defineForWriter("seldom-asked", "you seldom ask for it in this way")
)
