package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/knack/knack/sdk/client"
)

// pass runs the pipeline, and again if the person then agrees to a writer, or to what a model's backlog costs.
func (a *app) pass(ctx context.Context, c *client.Client, req client.LearnRequest) (client.LearnResult, error) {
	run := func(doing string) (client.LearnResult, error) {
		show, erase := a.progressLine(doing)
		defer erase()
		return c.Learn(ctx, req, show)
	}
	first, err := run("Looking for logs")
	if err != nil || req.DryRun || req.NoModel || req.Spend || !a.canAsk() {
		return first, err
	}
	agreed := false
	switch {
	case first.Model == nil && first.Trajectories > 0:
		agreed, err = a.offerWriter(ctx, c, req)
	case first.Model != nil && first.Model.NeedsApproval:
		agreed = a.confirm(ctx, "The model's backlog takes "+estimate(first.Model)+". Spend that?")
	}
	if !agreed || err != nil {
		return first, cmp.Or(err, ctx.Err())
	}
	req.Spend = true
	second, err := run("Asking the model")
	second.New, second.Skills = first.New+second.New, netChanges(first.Skills, second.Skills)
	repeated := func(p client.Problem) bool { return slices.Contains(first.Skipped, p) }
	second.Skipped = slices.Concat(first.Skipped, slices.DeleteFunc(second.Skipped, repeated))
	second.Withdrawn = slices.Concat(first.Withdrawn, second.Withdrawn)
	if first.Install.Applied {
		second.Install.Writes = append(first.Install.Writes, second.Install.Writes...)
	}
	return second, err
}

// netChanges returns what two passes did together. A skill that the first created is
// shown as the second left it, or not at all if the second retired it.
func netChanges(first, second []client.SkillChange) []client.SkillChange {
	net := slices.Clone(first)
	for _, later := range second {
		i := slices.IndexFunc(net, func(s client.SkillChange) bool {
			return s.Name == later.Name && (s.Change == client.SkillCreated || s.Change == later.Change)
		})
		switch {
		case i >= 0 && later.Change == client.SkillRetired:
			net = slices.Delete(net, i, i+1)
		case i >= 0 && (later.Change == client.SkillUpdated || later.Change == net[i].Change):
			net[i].Description, net[i].Lessons = later.Description, later.Lessons
		default:
			net = append(net, later)
		}
	}
	return net
}

func estimate(work *client.ModelWork) string {
	e := work.Estimate
	return fmt.Sprintf("about %s, %d tokens in and up to %d out, under a cap of %d a day", count(e.Calls, "call"), e.Input, e.Output, work.DailyTokens)
}

// warnOfModel says what is pending, and how to finish it.
func (a *app) warnOfModel(work *client.ModelWork, dryRun bool) {
	if work == nil || work.Pending == 0 || dryRun {
		return
	}
	learn := a.inTenant("knack learn")
	next := "`" + learn + "` tries again"
	switch {
	case work.NeedsApproval:
		a.warn("the model's backlog takes " + estimate(work))
		next = "`" + learn + " --yes` spends that"
	case work.Stopped != "":
		a.warn("the model stopped: " + work.Stopped)
	}
	a.warn(fmt.Sprintf("the model's work on %s is pending, and live skills wait for it; %s, and `%s --no-model` finishes without the model",
		count(work.Pending, "project"), next, learn))
}

func (s *streams) sayModelWork(work *client.ModelWork, dryRun bool) {
	switch {
	case work == nil:
	case dryRun && work.Estimate.Calls == 0:
		s.say("\nThe model would not be called.")
	case dryRun:
		s.say("\nThe model would take %s.", estimate(work))
	case work.Spent.Calls > 0:
		s.say("\nThe model took %s, %d tokens in and %d out.", count(work.Spent.Calls, "call"), work.Spent.Input, work.Spent.Output)
	}
}

// modelsPart says which of a lesson's words are a model's, and so are not borne out by its evidence.
func modelsPart(l client.Lesson) string {
	switch {
	case l.Modelled:
		return "; written by a model"
	case l.Why != "":
		return "; a model added “" + l.Why + "”"
	}
	return ""
}
