package deliver

import (
	"slices"

	"github.com/knack/knack/core/internal/block"
	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/hints"
	"github.com/knack/knack/sdk/adapter"
)

// guard returns what an agent is told before a command, and which of the hook's replies carries it.
// Only a rule blocks. A mined fix only advises, once in a session.
func (c hookCall) guard(h adapter.Hook) (shape any, text string, err error) {
	file, err := hints.Read(c.dir)
	if err != nil {
		return nil, "", err
	}
	var scope hints.Scope
	var root string
	// The folder of the script's last command comes last, and is the one for advice.
	folders := workFolders(c.HintRequest, c.env.Home, "")
	for _, folder := range slices.Backward(slices.Compact(append(folders, c.Cwd))) {
		if scope, root, err = scopeOf(file, c.env.Home, c.HintRequest, folder); err != nil {
			return nil, "", err
		}
		if i := slices.IndexFunc(scope.Rules, func(rule hints.Line) bool { return c.breaks(rule, folder) }); i >= 0 && h.Block != nil {
			text, err = c.notice(scope.Rules[i].Origin, domain.BlockLead, "- "+scope.Rules[i].Text)
			return h.Block, text, err
		}
	}
	fixes := slices.DeleteFunc(scope.Fixes, func(f hints.Fix) bool { return f.Failed == "" })
	if h.Reply == nil || len(fixes) == 0 {
		return nil, "", nil
	}
	meets := distill.Foresee(c.Command, root, c.Cwd)
	i := slices.IndexFunc(fixes, func(f hints.Fix) bool {
		return meets(domain.Lesson{Subject: f.Subject, Paths: f.Paths, Failed: f.Failed, Remedy: f.Remedy})
	})
	if i < 0 {
		return nil, "", nil
	}
	if c.Session != "" {
		if first, err := hints.Claim(c.dir, c.Session, "advice\x00"+fixes[i].Lesson); !first {
			return nil, "", err
		}
	}
	text, err = c.notice(fixes[i].Origin, domain.AdviceLead, fixes[i].Line)
	return h.Reply, text, err
}

// breaks reports whether the call's script runs, in a folder, a command that a rule blocks.
func (c hookCall) breaks(rule hints.Line, folder string) bool {
	return slices.ContainsFunc(rule.Blocks, func(command string) bool {
		pattern, err := block.Parse(command)
		return err == nil && pattern.In(c.Command) && slices.Contains(workFolders(c.HintRequest, c.env.Home, pattern.Program()), folder)
	})
}

func (c hookCall) notice(from hints.Origin, lead, line string) (string, error) {
	mask, err := c.mask()
	if err != nil {
		return "", err
	}
	return notice(from, lead, mask(line)), nil
}
