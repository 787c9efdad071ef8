package threshold

// Fixes.
const (
	// FixFailedLately is how many sessions withdraw a fix by failing with it, or by changing its value, since it last worked.
	FixFailedLately = 2
	// FixUnneededLately is how many withdraw it by passing without it since then.
	FixUnneededLately = 3
	// FixOutweighed is the share of a fix's own sessions that withdraws it in either way, if that is fewer.
	FixOutweighed = 50
	// FixPaths is how many files or folders a fix lists before it names their common folder.
	FixPaths = 3
)
