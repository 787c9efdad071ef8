package domain

// Spend counts calls to a model, and their tokens.
type Spend struct {
	Calls int `json:"calls"`
	// Cached counts the requests that a stored reply answered. They are not among the Calls.
	Cached int `json:"cached"`
	Input  int `json:"input"`
	Output int `json:"output"`
}

// Tokens returns the input and output together.
func (s Spend) Tokens() int { return s.Input + s.Output }

// Plus returns the sum of s and t.
func (s Spend) Plus(t Spend) Spend {
	return Spend{s.Calls + t.Calls, s.Cached + t.Cached, s.Input + t.Input, s.Output + t.Output}
}

// Minus returns s less t.
func (s Spend) Minus(t Spend) Spend { return s.Plus(Spend{-t.Calls, -t.Cached, -t.Input, -t.Output}) }
