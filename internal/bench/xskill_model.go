//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/knack/knack/internal/modeltest"
)

// The stages that a request can belong to.
const splitting, routing, writing, tuning, embedding = "split", "route", "write", "tune descriptions", "embed"

// sharedTopics are the skills that xskill is made to write: as many as a project can have in knack.
var sharedTopics = []string{"check", "build", "ship", "run", "conventions"}

// chat is the part of a request that a model reads.
type chat struct {
	Messages []struct {
		Role, Content string
		Calls         []struct{ Function modeltest.Call } `json:"tool_calls"`
	}
	Tools  []any
	Format any `json:"response_format"`
}

// size is in bytes of UTF-8, however the client spaced and escaped its JSON.
func (c chat) size() (n int) {
	for _, m := range c.Messages {
		n += len(m.Content)
		for _, call := range m.Calls {
			n += len(call.Function.Name) + len(call.Function.Arguments)
		}
	}
	if c.Tools != nil {
		n += len(compact(c.Tools))
	}
	if c.Format != nil {
		n += len(compact(c.Format))
	}
	return n
}

func compact(v any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // v came from JSON
	return strings.TrimSpace(text.String())
}

// A player answers one program's chats. It fails if the program has refused an answer.
type player func(modeltest.Request, chat) (stage string, reply modeltest.Reply, err error)

type tally struct{ calls, in, out int }

// meter counts the calls of each stage, and their bytes. It lets its player answer one at a time.
type meter struct {
	play player

	mu     sync.Mutex
	stages map[string]tally
	err    error
}

func (m *meter) answer(r modeltest.Request) (reply modeltest.Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var c chat
	stage, err := embedding, json.Unmarshal([]byte(r.Body), &c)
	if err == nil && r.Input == nil {
		stage, reply, err = m.play(r, c)
	}
	m.err = errors.Join(m.err, err)
	u := m.stages[stage]
	u.calls, u.in, u.out = u.calls+1, u.in+c.size()+len(strings.Join(r.Input, "")), u.out+len(reply.Text)
	for _, call := range reply.Calls {
		u.out += len(call.Name) + len(call.Arguments)
	}
	m.stages[stage] = u
	return reply
}

func (m *meter) fault() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.err
}

// playKnack answers each dossier with the lines that its project has already.
func playKnack() player {
	return func(r modeltest.Request, _ chat) (string, modeltest.Reply, error) {
		var refused error
		if _, why, again := strings.Cut(r.Prompt, "\n\nYour last reply could not be used: "); again {
			refused = fmt.Errorf("knack refused an answer: %s", why)
		}
		text := keepLines(r)
		if strings.HasPrefix(text, `{"score"`) {
			refused = errors.New("a log loaded one of knack's skills")
		}
		return writing, modeltest.Say(text), refused
	}
}

var (
	promptLine = regexp.MustCompile(`\[line:(\d+)\]`)
	atomID     = regexp.MustCompile(`atom_id[:=] *(atom_\S+)`)
	skillName  = regexp.MustCompile(`skill_name: ([a-z-]+)`)
)

// playXskill knows each agent by its tools. It reads nothing through them, makes all its calls in one turn, and stops in the next.
func playXskill() player {
	filed := 0
	return func(r modeltest.Request, c chat) (stage string, reply modeltest.Reply, err error) {
		tools, last := compact(c.Tools), c.Messages[len(c.Messages)-1]
		offers := func(tool string) bool { return strings.Contains(tools, `"name":"`+tool) }
		call := func(tool, format string, args ...any) {
			reply.Calls = append(reply.Calls, modeltest.Call{Name: tool, Arguments: fmt.Sprintf(format, args...)})
		}
		switch {
		case offers("submit_atom"):
			stage = splitting
		case offers("add_tasks_to_skill"):
			stage = routing
		case offers("commit_baby"):
			stage = writing
		default:
			reply, err = tune(last.Content, offers("use_"))
			return tuning, reply, err
		}
		if last.Role == "tool" {
			for _, m := range c.Messages {
				if m.Role == "tool" && strings.Contains(strings.ToLower(m.Content), "error") {
					err = fmt.Errorf("xskill refused a call: %s", m.Content)
				}
			}
			return stage, modeltest.Say("Done."), err
		}
		atoms := atomID.FindAllStringSubmatch(last.Content, -1)
		line, skill := promptLine.FindStringSubmatch(last.Content), skillName.FindStringSubmatch(last.Content)
		switch {
		case stage == splitting && line != nil:
			// xskill refuses words that are not in the language of the log.
			call("submit_atom", `{"start_line":%s,"intent":"...","summary":"...","ux_score":8}`, line[1])
		case stage == routing && atoms != nil:
			tasks := map[string][]string{}
			for _, atom := range atoms {
				topic := sharedTopics[filed%len(sharedTopics)]
				tasks[topic] = append(tasks[topic], fmt.Sprintf(`{"atom_id":%q,"weightscore":10}`, atom[1]))
				filed++
			}
			for topic, list := range tasks {
				if !strings.Contains(r.System+r.Prompt, "- "+topic+"[") {
					call("new_skill_folder", `{"skill_name":%q,"description":"when you %[1]s"}`, topic)
				}
				call("add_tasks_to_skill", `{"skill_name":%q,"tasks":[%s]}`, topic, strings.Join(list, ","))
			}
		case stage == writing && atoms != nil && skill != nil:
			doc := fmt.Sprintf("---\nname: %s\ndescription: when you %[1]s\n---\nHeed the words of %s\n", skill[1], atoms[0][1])
			call("write_file", `{"path":"SKILL.md","content":%q}`, doc)
			call("commit_baby", `{"skill_name":%q,"message":"Add a rule"}`, skill[1])
		default:
			err = fmt.Errorf("xskill's %s stage asked something unknown: %.200s", stage, last.Content)
		}
		return stage, reply, err
	}
}

// tune answers the questions with which xskill tries out a new skill's description.
func tune(question string, probe bool) (modeltest.Reply, error) {
	switch {
	case probe:
		return modeltest.Say("None."), nil
	case strings.Contains(question, "<new_description>"):
		return modeltest.Say("<new_description>when you work here</new_description>"), nil
	case strings.Contains(question, `"should_trigger"`):
		cases := make([]string, 20) // as many as it asks for
		for i := range cases {
			cases[i] = fmt.Sprintf(`{"query":"task %d","should_trigger":%t}`, i, i%2 == 0)
		}
		return modeltest.Say("[" + strings.Join(cases, ",") + "]"), nil
	}
	return modeltest.Say("Unknown."), fmt.Errorf("xskill asked something unknown: %.200s", question)
}
