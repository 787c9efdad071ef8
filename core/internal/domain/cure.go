package domain

// Cure names, by their events' IDs, the commands that got a session past a failure. It is empty if none did.
type Cure struct {
	// Passed is the command that then passed. Prepared, if it is set, was run in between and is held to be why.
	Passed, Prepared string
}
