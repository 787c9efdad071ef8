package threshold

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
