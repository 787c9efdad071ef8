package mining

import (
	"slices"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/app/consent"
	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/sdk/client"
)

// AgentProgram is an agent's command line, which can write skills.
type AgentProgram struct {
	// Command is the program's name. Adapter names the adapter that reads its logs.
	Command, Adapter string
}

// AgentPrograms returns the agents' programs that are on PATH. It runs none.
func AgentPrograms(getenv func(string) string) []AgentProgram {
	var programs []AgentProgram
	for _, agent := range model.FindAgents(getenv("PATH")) {
		programs = append(programs, AgentProgram{string(agent.Command), agent.Adapter()})
	}
	return programs
}

// AllowWriter records that the agent's program on PATH may be sent each project's dossier to write its skills, unless
// config.yaml names a model. An empty command records that no program may. It needs no open home, and one that is open sees the
// answer at its next model call. The HTTP API has no route to it.
func AllowWriter(getenv func(string) string, command string) error {
	_, dir, err := home.Locate(getenv)
	if err != nil {
		return err
	}
	if command == "" {
		return consent.Home(dir).Record(model.Agent{})
	}
	if err := checkAgentCommand(command); err != nil {
		return err
	}
	for _, agent := range model.FindAgents(getenv("PATH")) {
		if string(agent.Command) == command {
			return consent.Home(dir).Record(agent)
		}
	}
	return fault.Invalid("%s is not on PATH\nhint: install it, or add its folder to PATH", command)
}

func checkAgentCommand(command string) error {
	if !slices.Contains(model.Commands(), config.Command(command)) {
		return fault.Invalid("knack cannot run %q as a writer\nhint: name one of %q", command, model.Commands())
	}
	return nil
}

// AllowedWriter returns the agent that the person has allowed to write. A tenant has none.
func (svc *Service) AllowedWriter() model.Agent {
	if svc.home.IsTenant() {
		return model.Agent{}
	}
	return consent.Home(svc.home.Dir).Allowed()
}

// WriterAnswer returns the person's answer to whether an agent may write skills, or nil if they have not answered.
func (svc *Service) WriterAnswer() *client.WriterAnswer {
	agent, answered := consent.Home(svc.home.Dir).Answer()
	if !answered {
		return nil
	}
	return &client.WriterAnswer{Agent: string(agent.Command), InUse: svc.model.UsesAllowed()}
}

// ChooseWriter adjusts the pass and req for the agent that is allowed to write, or for the one that req asks an estimate for.
func (p *Pass) ChooseWriter(req *client.LearnRequest) error {
	// By allowing the agent, the person approved any backlog within the daily cap.
	req.Spend = req.Spend || p.svc.model.UsesAllowed() && !p.svc.model.Serves(model.Split)
	if req.EstimateWith == "" {
		return nil
	}
	if !req.DryRun {
		return fault.Invalid("estimate_with only estimates\nhint: set dry_run too")
	}
	p.advisor = newAdvisor(p.svc.model.Supposing(config.Command(req.EstimateWith)))
	return checkAgentCommand(req.EstimateWith)
}
