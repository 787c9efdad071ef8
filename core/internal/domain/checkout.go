package domain

// Need is something that a lesson needs from a checkout: a path, or a task of a runner.
type Need struct {
	// Dir is the folder that the runner is run in, relative to the project. A path has none.
	Dir string
	// Path is a script, file or folder, relative to the project. It may be a glob.
	Path string
	// Runner is the command that runs Task, such as "make", "npm" or "pnpm run".
	Runner, Task string
}
