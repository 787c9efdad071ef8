package cli

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/knack/knack/sdk/client"
)

func (a *app) reportCommand() *cobra.Command {
	var req client.ReportRequest
	var all bool
	setSince := func(text string) error { // in the person's time zone, and not the hub's
		since, err := client.ParseSince(text, time.Now())
		req.Since = since.Format(time.RFC3339)
		return err
	}
	_ = setSince("") // the default is valid
	cmd := a.command("report", "Show what repeated failures cost, and what came of each lesson", cobra.NoArgs, func(ctx context.Context, c *client.Client, _ []string) error {
		if req.Project != "" {
			req.Project = projectArgument(req.Project)
		}
		r, err := c.Report(ctx, req)
		if err != nil {
			return err
		}
		if r.Uncounted > 0 {
			a.warn(fmt.Sprintf("this leaves out %s: run `knack learn` to count them", count(r.Uncounted, "stored session")))
		}
		return a.report(r, func() { (&reportView{streams: a.streams, Report: r, all: all, width: a.reportWidth()}).show() })
	})
	cmd.Example = "  knack report\n  knack report --project . --since 2026-03-01 --all"
	cmd.Flags().StringVar(&req.Project, "project", "", "keep to one `project`: its name, its ID or a folder of it")
	cmd.Flags().Func("since", "start at a `date` such as 2026-03-01, some days back such as 90d, or all (default 30d)", setSince)
	cmd.Flags().BoolVar(&all, "all", false, "show every row in full, and not only what fits one screen")
	return cmd
}

// reportWidth returns how many characters a line of the report may have.
func (s *streams) reportWidth() int {
	const narrowest, usual = 60, 120
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); s.outTerminal && err == nil && width > 0 {
		return max(width, narrowest)
	}
	return usual
}

// reportView prints a report. Unless all is set, it takes at most 24 lines.
type reportView struct {
	*streams
	client.Report
	all   bool
	width int
	// left counts the rows that were left out.
	left int
}

// line prints a line, cut to the width unless all is set.
func (v *reportView) line(format string, args ...any) {
	text := []rune(printable(fmt.Sprintf(format, args...)))
	if !v.all && len(text) > v.width {
		text = append(text[:v.width-1], '…')
	}
	v.say("%s", string(text))
}

// firstRows returns the rows that there is room for.
func firstRows[T any](v *reportView, rows []T, room int) []T {
	if v.all || len(rows) <= room {
		return rows
	}
	v.left += len(rows) - room
	return rows[:room]
}

func (v *reportView) show() {
	const failures, corrections = 7, 2
	period := "since " + day(v.Since)
	if v.Since.Unix() <= 0 {
		period = "in all"
	}
	if v.Project != "" {
		period = "of " + path.Base(v.Project) + " " + period
	}
	switch {
	case v.Sessions == 0 && v.Latest.IsZero():
		v.line("No session has been counted yet. Run `knack learn`.")
		return
	case v.Sessions == 0:
		v.line("No session %s. The latest was on %s.", period, day(v.Latest))
		v.line("For its last 30 days, add --since %s.", day(v.Latest.AddDate(0, 0, -30)))
	default:
		v.line("%s %s, with %s.", count(v.Sessions, "session"), period, count(v.Failures, "failed command"))
		v.line("%s", v.total())
	}
	repeated, corrected := firstRows(v, v.Repeated, failures), firstRows(v, v.costly(v.Corrections), corrections)
	v.showRepeats("FAILURE", repeated)
	v.showRepeats("CORRECTION", corrected)
	v.showLessons()
	if notes := v.notes(slices.Concat(repeated, corrected)); len(notes) > 0 {
		v.line("%s", strings.Join(notes, " "))
	}
}

// costly leaves out the rows that are known to have cost nothing, unless all is set.
func (v *reportView) costly(rows []client.Repeat) []client.Repeat {
	kept := slices.DeleteFunc(slices.Clone(rows), func(r client.Repeat) bool {
		return !v.all && r.Seconds != nil && *r.Seconds == 0 && (r.Tokens == nil || *r.Tokens == 0)
	})
	v.left += len(rows) - len(kept)
	return kept
}

func (v *reportView) total() string {
	if len(v.Repeated) == 0 {
		return "No failure came in two sessions, other than those of ordinary work."
	}
	spent := "the logs have no times or tokens"
	switch t := v.Total; {
	case t.Seconds != nil && t.Tokens != nil:
		spent = fmt.Sprintf("they took %s and %s tokens", spentTime(t), spentTokens(t))
	case t.Seconds != nil:
		spent = fmt.Sprintf("they took %s; the logs have no tokens", spentTime(t))
	case t.Tokens != nil:
		spent = fmt.Sprintf("they took %s tokens; the logs have no times", spentTokens(t))
	}
	return fmt.Sprintf("%d of them had a cause that recurs: %s.", v.Total.Failures, spent)
}

func (v *reportView) showRepeats(title string, repeats []client.Repeat) {
	const row = "%7s  %7s  %8v  %-10s  %s"
	if len(repeats) > 0 {
		v.line("")
		v.line(row, "TIME", "TOKENS", "SESSIONS", "LESSON", title)
	}
	for _, r := range repeats {
		cause, lesson := oneLine(r.Cause), r.Lesson
		if v.Project == "" && len(v.Projects) > 1 {
			cause = path.Base(r.Project) + ": " + cause
		}
		if r.Lesson == "" {
			lesson = "none"
		} else if r.LessonState != client.Live {
			cause = "(lesson not live yet) " + cause
		}
		v.line(row, spentTime(r.Cost), spentTokens(r.Cost), r.Sessions, lesson, cause)
	}
}

func spentTime(c client.Cost) string {
	if c.Seconds == nil {
		return "unknown"
	}
	text := fmt.Sprintf("%.1fh", float64(*c.Seconds)/3600)
	if s := *c.Seconds; s < 60 {
		text = fmt.Sprintf("%ds", s)
	} else if s < 3600 {
		text = fmt.Sprintf("%dm%02ds", s/60, s%60)
	}
	return text + orMore(c.Untimed)
}

func spentTokens(c client.Cost) string {
	if c.Tokens == nil {
		return "unknown"
	}
	return strings.ReplaceAll(humanize.SIWithDigits(float64(*c.Tokens), 1, ""), " ", "") + orMore(c.Unmetered)
}

func orMore(uncounted int) string {
	if uncounted > 0 {
		return "+"
	}
	return ""
}

func (v *reportView) showLessons() {
	const room = 2
	if len(v.Lessons) == 0 {
		return
	}
	var told []client.Lesson
	var needless []string
	shown := 0
	for _, l := range v.Lessons {
		e := l.Effect
		if e.Shown > 0 {
			shown++
		}
		if e.NeverNeeded {
			needless = append(needless, l.ID)
		}
		if v.all || e.HasNews() {
			told = append(told, l)
		}
	}
	v.line("")
	if len(told) == 0 {
		v.line("%s, none shown to an agent yet: too few to tell what they do.", count(len(v.Lessons), "live lesson"))
		return
	}
	v.line("%s, %d shown to agents. Since each went live:", count(len(v.Lessons), "live lesson"), shown)
	for _, l := range firstRows(v, told, room) {
		v.line("%s  %s: %s", l.ID, l.Effect.Use(), oneLine(l.Text))
		if rates := l.Effect.Rates(); rates != "" {
			v.line("%12s%s", "", rates)
		}
	}
	if len(needless) > 0 {
		v.line("Never needed, so consider `knack lesson reject`: %s", strings.Join(needless, ", "))
	}
}

// notes says what the figures leave out, and explains the marks in the total and in the rows that were printed.
func (v *reportView) notes(rows []client.Repeat) (notes []string) {
	if v.left > 0 {
		notes = append(notes, fmt.Sprintf("--all shows %d more.", v.left))
	}
	isPartial := func(c client.Cost) bool {
		return (c.Seconds != nil && c.Untimed > 0) || (c.Tokens != nil && c.Unmetered > 0)
	}
	if isPartial(v.Total) || slices.ContainsFunc(rows, func(r client.Repeat) bool { return isPartial(r.Cost) }) {
		notes = append(notes, "+ means at least: some logs lack the figure.")
	}
	if slices.ContainsFunc(rows, func(r client.Repeat) bool { return r.Seconds == nil || r.Tokens == nil }) {
		notes = append(notes, "Unknown means that no log has it.")
	}
	if v.Undated > 0 {
		notes = append(notes, fmt.Sprintf("Includes %s with no date.", count(v.Undated, "session")))
	}
	return notes
}

// effectSummary is a lesson's effect in few words, for a column.
func effectSummary(e *client.LessonEffect) string {
	switch {
	case e == nil:
		return ""
	case e.NeverNeeded:
		return "never needed"
	case e.Verdict != "" && e.Shown > 0:
		return fmt.Sprintf("shown %d, %s", e.Shown, e.Verdict)
	}
	return fmt.Sprintf("shown %d", e.Shown)
}

// sayEffect says what has happened since a lesson went live.
func (s *streams) sayEffect(l client.Lesson) {
	if l.Effect == nil {
		return
	}
	s.say("  %s: %s", strings.TrimSuffix("live since "+day(l.Effect.Since), " since "), l.Effect.Use())
	if rates := l.Effect.Rates(); rates != "" {
		s.say("  its command %s", rates)
	}
	if l.Effect.NeverNeeded {
		s.say("  no session has run its command since: `knack lesson reject %s` retires the line", l.ID)
	}
}
