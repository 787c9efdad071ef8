package cli

import (
	"context"
	"slices"

	"github.com/knack/knack/sdk/client"
)

const pausedNote = "Installing is paused until you run `knack skill install` or `knack learn --yes`."

// askToInstall shows what agents would be told and what would be written, and
// does it if the person agrees. A no is remembered.
func (a *app) askToInstall(ctx context.Context, c *client.Client, dir string, plan client.Installation) (client.Installation, error) {
	lessons, err := c.Lessons(ctx)
	if err != nil {
		return plan, err
	}
	a.aside().sayLines(lessons)
	a.aside().sayWrites(plan)
	if !a.confirm(ctx, "Make these changes? `knack uninstall` takes them back.") {
		if ctx.Err() != nil {
			return plan, ctx.Err()
		}
		a.say("Nothing was installed.")
		return c.Uninstall(ctx, client.InstallRequest{}) // with nothing to take back, this only pauses
	}
	done, err := c.Install(ctx, client.InstallRequest{Dir: dir})
	a.warnOf(slices.DeleteFunc(slices.Clone(done.Problems), func(p client.Problem) bool { return slices.Contains(plan.Problems, p) }))
	return done, err
}

// sayLines shows every live lesson under its skill, and says how many more wait.
func (s *streams) sayLines(lessons []client.Lesson) {
	s.say("\nAgents will follow these lines:")
	var skill string
	var waiting int
	for _, l := range lessons {
		if waits(l) {
			waiting++
		}
		if l.State != client.Live {
			continue
		}
		if l.Skill != skill {
			skill = l.Skill
			s.say("  %s", skill)
		}
		s.say("    %s", oneLine(l.Text))
	}
	if waiting > 0 {
		s.say("Not among them: %s that agents get only if you approve.", count(waiting, "waiting line"))
	}
	s.say("`knack review` shows each with its evidence, to keep, edit or reject. `knack lesson list` lists them.")
}

// waits reports whether a lesson, or a rewording of it, waits for approval.
func waits(l client.Lesson) bool { return l.State == client.Review || l.Rewording != "" }
