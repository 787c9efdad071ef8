// Package consent keeps the person's answer on whether an agent of theirs may write their skills.
//
// The answer is a file of its own in knack's home. So it can be changed while
// another process holds the store, a daemon sees the change at once, and no
// backup carries it to another machine.
package consent

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/model"
)

// Home is the folder of a knack home.
type Home string

// answer names no agent if it is a no.
type answer struct {
	Agent   config.Command `json:"agent"`
	Folders []string       `json:"folders,omitempty"`
}

func (h Home) path() string { return filepath.Join(string(h), "writer.json") }

// Answer returns the allowed agent, which is the zero value after a no. A file that cannot be read is no answer.
func (h Home) Answer() (_ model.Agent, answered bool) {
	var a answer
	data, err := os.ReadFile(h.path())
	if err != nil || json.Unmarshal(data, &a) != nil {
		return model.Agent{}, false
	}
	return model.Agent{Command: a.Agent, Folders: a.Folders}, true
}

// Allowed returns the allowed agent, or the zero value.
func (h Home) Allowed() model.Agent {
	agent, _ := h.Answer()
	return agent
}

// Record remembers a yes to the agent, or a no if that is the zero value.
func (h Home) Record(agent model.Agent) error {
	data, err := json.Marshal(answer{agent.Command, agent.Folders})
	if err == nil {
		err = atomicfile.Write(h.path(), append(data, '\n'), 0o600)
	}
	if err != nil {
		return fmt.Errorf("remember your answer: %w\nhint: make %s writable", err, h)
	}
	return nil
}
