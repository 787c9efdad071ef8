//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/knack/knack/internal/modeltest"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Both sides of a share are counted in bytes, so this only scales the figures that are printed.
const bytesPerToken = 4

// benchTokens measures what a model is sent as a share of the logs' conversation text. docs/figures.md explains it.
// It fails if one pass sends too much. The share of a pass for each log is larger, and only reported.
func benchTokens(binary string, logs []string) (err error) {
	const mostPercent = 5
	scratch, err := os.MkdirTemp("", "knack-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	reader := knack{binary, filepath.Join(scratch, "reader")}
	text, err := reader.conversation(logs)
	if err != nil {
		return err
	}
	fmt.Printf("%d tokens of conversation text, of which %d are prompts and replies\n\n", text.all/bytesPerToken, text.talk/bytesPerToken)
	cases := []struct {
		passes [][]string
		cost
	}{{passes: [][]string{logs}}, {passes: text.logByLog()}}
	errs := make([]error, len(cases))
	var running sync.WaitGroup
	for i := range cases {
		running.Go(func() {
			c, k := &cases[i], knack{binary, filepath.Join(scratch, strconv.Itoa(i))}
			if errs[i] = k.takeCache(reader); errs[i] == nil {
				c.cost, errs[i] = k.consult(keepLines, c.passes)
			}
		})
	}
	running.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "passes\tcalls\ttokens sent\tof conversation\tof prompts and replies\tcalls and input by knack's count\tby its estimate")
	var over error
	for _, c := range cases {
		share := 100 * float64(c.sent) / float64(text.all)
		fmt.Fprintf(table, "%d\t%d\t%d\t%.2f%%\t%.1f%%\t%d, %d\t%d, %d\n", len(c.passes), c.calls, c.sent/bytesPerToken,
			share, 100*float64(c.sent)/float64(text.talk), c.spent.Calls, c.spent.Input, c.estimate.Calls, c.estimate.Input)
		if share >= mostPercent && len(c.passes) == 1 {
			over = fmt.Errorf("the model was sent %.2f%% of the conversation text, and must be sent under %d%%", share, mostPercent)
		}
	}
	return errors.Join(table.Flush(), over)
}

// conversation is the size of the logs' text in bytes.
type conversation struct {
	// talk counts prompts and replies, and all adds commands, edits and tool calls, with their output.
	talk, all int
	// logs are those that hold it, oldest first.
	logs []string
}

func (c conversation) logByLog() (passes [][]string) {
	for _, log := range c.logs {
		passes = append(passes, []string{log})
	}
	return passes
}

// conversation counts an event once, however many logs repeat it.
func (k knack) conversation(logs []string) (c conversation, err error) {
	type event struct {
		Type                                   adapter.EventType
		ID, Text, Command, Output, Input, Diff string
	}
	events := map[event]event{}
	for _, dir := range logs {
		stdout, _, err := k.exec("adapter", "read", dir)
		if err != nil {
			return c, err
		}
		for line := range bytes.Lines(stdout) {
			var e event
			// The input and output of a usage event are numbers.
			if err := json.Unmarshal(line, &e); err != nil && e.Type != adapter.UsageEvent {
				return c, err
			}
			events[event{Type: e.Type, ID: e.ID, Text: e.Text, Command: e.Command}] = e
		}
	}
	for _, e := range events {
		if e.Type == adapter.PromptEvent || e.Type == adapter.ReplyEvent {
			c.talk += len(e.Text)
		}
		c.all += len(e.Text) + len(e.Command) + len(e.Output) + len(e.Input) + len(e.Diff)
	}
	if c.talk == 0 {
		return c, fmt.Errorf("%s holds no logs that knack can read", logs[0])
	}
	if _, err := k.learnFrom(logs); err != nil {
		return c, err
	}
	stdout, _, err := k.exec("traj", "list", "--json")
	if err != nil {
		return c, err
	}
	var trajectories []client.Trajectory
	err = json.Unmarshal(stdout, &trajectories)
	for _, t := range trajectories {
		c.logs = append(c.logs, t.Source)
	}
	return c, err
}

func (k knack) learnFrom(logs []string, flags ...string) (result client.LearnResult, err error) {
	stdout, _, err := k.exec(append(append([]string{"learn", "--no-install", "--json"}, flags...), logs...)...)
	if err == nil {
		err = json.Unmarshal(stdout, &result)
	}
	return result, err
}

type cost struct {
	// calls, and the bytes sent in their messages and schemas, are the server's own count.
	calls, sent int
	// spent and estimate are knack's, both by its own way of counting tokens.
	spent, estimate client.Spend
}

// consult makes each pass with a fake model. A pass reports the estimate that a dry run would have given.
func (k knack) consult(answer func(modeltest.Request) string, passes [][]string) (c cost, err error) {
	server := modeltest.Start()
	defer server.Close()
	server.Handle(func(r modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: answer(r), NoUsage: true} })
	settings := fmt.Sprintf("llm: {base_url: %q, model: fake, daily_tokens: 100000000}\n", server.URL)
	if err := os.WriteFile(k.dir("config.yaml"), []byte(settings), 0o600); err != nil {
		return c, err
	}
	add := func(sum *client.Spend, s client.Spend) { sum.Calls, sum.Input = sum.Calls+s.Calls, sum.Input+s.Input }
	for _, logs := range passes {
		done, err := k.learnFrom(logs, "--yes")
		if err != nil {
			return c, err
		} else if done.Model.Pending > 0 {
			return c, fmt.Errorf("the model's work is pending: %s %v", done.Model.Stopped, done.Skipped)
		}
		add(&c.estimate, done.Model.Estimate)
		add(&c.spent, done.Model.Spent)
	}
	for _, r := range server.Requests() {
		c.calls, c.sent = c.calls+1, c.sent+len(r.System)+len(r.Prompt)+len(r.Schema)
	}
	return c, nil
}

var presentLine = regexp.MustCompile(`(?m)^\[(l-[a-z]+)\] \(([a-z]+)[^)]*\) (.*)$`)

// keepLines is a model that answers each dossier with the lines that the project has already.
func keepLines(r modeltest.Request) string {
	if strings.Contains(string(r.Schema), `"score"`) {
		return `{"score":8,"reason":"done"}`
	}
	type lesson struct {
		Kind     string   `json:"kind"`
		Text     string   `json:"text"`
		Evidence []string `json:"evidence"`
	}
	lessons := []lesson{}
	for _, m := range presentLine.FindAllStringSubmatch(r.Prompt, -1) {
		lessons = append(lessons, lesson{m[2], m[3], m[1:2]})
	}
	list, _ := json.Marshal(lessons) // strings always encode
	return `{"skills":[{"name":"work-here","description":"Use for any work in this project.","lessons":` + string(list) + `}]}`
}
