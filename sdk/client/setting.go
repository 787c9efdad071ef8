package client

// Setting is a value that is in force.
type Setting struct {
	// Key is a key of config.yaml, an environment variable with its "$", or else "home", "writer" or "hub".
	Key string `json:"key"`
	// Value is a note in brackets if it may be a secret.
	Value string `json:"value"`
	// Source says where it came from: [DefaultSource], a line of config.yaml, the environment, a flag or a command.
	Source string `json:"source"`
}

// DefaultSource is the source of a setting that nobody has set.
const DefaultSource = "default"
