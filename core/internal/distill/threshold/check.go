package threshold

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
