package domain

// Cure names, by their events' IDs, the commands that got a session past a failure. It is empty if none did.
type Cure struct {
	// Passed is the command that then passed.
	Passed string
	// Prepared lists the few commands that changed something in between, in order.
	Prepared []string
}
