package distill

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/fix"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/recipe"
	"github.com/knack/knack/core/internal/distill/rule"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// The keys of the topics that every project has.
const (
	checking    = "check"
	building    = "build"
	shipping    = "ship"
	running     = "run"
	conventions = "conventions"
)

var topicOfTask = map[string]string{
	string(observe.Test): checking, string(observe.Lint): checking, string(observe.Format): checking, recipe.Closing: checking,
	string(observe.Build): building, string(observe.Generate): building, string(observe.Setup): building,
	string(observe.Commit): shipping, string(observe.Release): shipping,
	string(observe.Tool): running, rule.Convention: conventions,
}

const (
	// maxSize is that of a skill's file in bytes, with room for its frontmatter's quoting and the marker.
	maxSize     = 2800
	maxPitfalls = 6
)

// maxSkills is how many skills a project may have.
const maxSkills = 5

// purposes say what each of the topics that every project has is for.
var purposes = map[string]string{
	checking:    "testing, linting and formatting",
	building:    "setting up, building and generating code",
	shipping:    "commits, pull requests and releases",
	running:     "running the project's own tools",
	conventions: "how the user wants code written and work done",
}

// TopicOf returns the key of the topic that a task's lessons go to.
func TopicOf(task string) string { return cmp.Or(topicOfTask[task], conventions) }

// Topics groups a project's lessons into skills: as its writer did, and the rest by task.
// Of each task it keeps as many of the best as fit in a skill.
func Topics(project string, lessons []domain.Lesson, notes domain.Notes) []domain.Topic {
	written, rest := writtenTopics(lessons, notes)
	return append(written, topicsByTask(project, rest, notes.Topics)...)
}

// topicsByTask groups lessons by task. Made says when to use the topics that a model made.
func topicsByTask(project string, lessons []domain.Lesson, made map[string]string) []domain.Topic {
	byKey := map[string][]domain.Lesson{}
	for _, l := range lessons {
		key := TopicOf(l.Task)
		if made[l.Topic] != "" || purposes[l.Topic] != "" {
			key = l.Topic
		}
		byKey[key] = append(byKey[key], l)
	}
	// A line or two about building go with the checks, if there is room.
	if both := slices.Concat(byKey[checking], byKey[building]); len(byKey[building]) <= 2 && len(byKey[checking]) > 0 &&
		len(fit(project, domain.Topic{Key: checking}, both).Lessons) == len(both) {
		byKey[checking], byKey[building] = both, nil
	}
	topics := topicsOf(project, byKey, checking, building, shipping, running)
	for _, key := range slices.Sorted(maps.Keys(made)) {
		if len(topics) == maxSkills-1 {
			byKey[conventions] = append(byKey[conventions], byKey[key]...)
		} else if topic := fit(project, domain.Topic{Key: key, When: made[key]}, byKey[key]); len(topic.Lessons) > 0 {
			topics = append(topics, topic)
		}
	}
	return append(topics, topicsOf(project, byKey, conventions)...)
}

// Join returns a topic with as many of another's lessons as fit beside its own.
func Join(project string, into, from domain.Topic) domain.Topic {
	name, _ := domain.WrittenName(from.Key)
	into.Also = append(slices.Clone(into.Also), cmp.Or(from.When, purposes[from.Key], strings.ReplaceAll(name, "-", " ")))
	if into.IsWritten() || from.IsWritten() {
		into.Lessons = slices.Concat(into.Lessons, from.Lessons)
		return into
	}
	return fit(project, into, slices.Concat(into.Lessons, from.Lessons))
}

// PersonalTopics groups the lessons about the person's own machine, which come from all projects.
func PersonalTopics(lessons []domain.Lesson) []domain.Topic {
	byKey := map[string][]domain.Lesson{}
	for _, l := range lessons {
		group := byKey[l.Task]
		if i := slices.IndexFunc(group, func(other domain.Lesson) bool { return other.ID == l.ID }); i >= 0 {
			group[i].Sessions += l.Sessions
			continue
		}
		byKey[l.Task] = append(group, l)
	}
	return topicsOf("", byKey, fix.Sandbox, fix.Shell)
}

func topicsOf(project string, byKey map[string][]domain.Lesson, keys ...string) []domain.Topic {
	var topics []domain.Topic
	for _, key := range keys {
		if topic := fit(project, domain.Topic{Key: key}, byKey[key]); len(topic.Lessons) > 0 {
			topics = append(topics, topic)
		}
	}
	return topics
}

// worth ranks lessons. A fix is what an agent lacks most, and the person's word outweighs a habit.
func worth(l domain.Lesson) int {
	switch {
	case l.Modelled():
		return 500 + l.Sessions // below a mined fix, whose every part was checked
	case l.Kind == domain.Fix, l.Kind == domain.Rule, l.Task == recipe.Closing:
		return 1000 + l.Sessions
	default:
		return l.Sessions
	}
}

// fit fills a topic with the best of lessons.
func fit(project string, topic domain.Topic, lessons []domain.Lesson) domain.Topic {
	lessons = slices.SortedFunc(slices.Values(lessons), func(a, b domain.Lesson) int {
		return cmp.Or(cmp.Compare(worth(b), worth(a)), cmp.Compare(a.Text, b.Text))
	})
	topic.Lessons = nil
	pitfalls := 0
	for _, l := range lessons {
		if l.Kind == domain.Pitfall && !l.Modelled() {
			if pitfalls++; pitfalls > maxPitfalls {
				continue
			}
		}
		// A path holds one file, and a mined one goes before a model's.
		samePath := func(other domain.Lesson) bool { return l.File.Path != "" && other.File.Path == l.File.Path }
		if slices.ContainsFunc(topic.Lessons, samePath) ||
			(l.Modelled() && slices.ContainsFunc(lessons, func(other domain.Lesson) bool { return samePath(other) && !other.Modelled() })) {
			continue
		}
		larger := topic
		larger.Lessons = append(slices.Clone(topic.Lessons), l)
		larger.Name = nameOf(project, larger)
		if doc := Write(larger.Name, project, larger); len(doc.Name)+len(doc.Description)+len(doc.Body) <= maxSize {
			topic = larger
		}
	}
	return topic
}

var notInName = lazy.MustCompile(`[^a-z0-9]+`)

// nameOf names a skill for when to use it, since some agents show the model nothing else.
func nameOf(project string, topic domain.Topic) string { return Slug(titleOf(project, topic)) }

// Slug makes a valid skill's name of some words. It is empty if they have no Latin letter or digit.
func Slug(words string) string {
	const longest = 64 // by the Agent Skills specification
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(words), "-"), "-")
	return strings.TrimRight(name[:min(len(name), longest)], "-")
}
