package distill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

// writtenTopics returns a topic for each skill of a reply, with its lines in the writer's order. A lesson
// that was mined since goes to the skill that is most about the same work. The rest are those that fit none.
func writtenTopics(lessons []domain.Lesson, notes domain.Notes) (topics []domain.Topic, rest []domain.Lesson) {
	for _, l := range lessons {
		name, written := domain.WrittenName(l.Topic)
		if !written {
			rest = append(rest, l)
			continue
		}
		i := slices.IndexFunc(topics, func(t domain.Topic) bool { return t.Key == l.Topic })
		if i < 0 {
			i, topics = len(topics), append(topics, domain.Topic{Key: l.Topic, Name: name})
			if j := slices.IndexFunc(notes.Skills, func(s domain.WrittenSkill) bool { return s.Name == name }); j >= 0 {
				topics[i].Description = notes.Skills[j].Description
			}
		}
		topics[i].Lessons = append(topics[i].Lessons, l)
	}
	if len(topics) == 0 || !notes.Replied { // lines that only wait take nothing from the mined skills
		return topics, rest
	}
	return topics, slices.DeleteFunc(rest, func(l domain.Lesson) bool {
		best := 0
		for i := range topics {
			if kinship(l, topics[i]) > kinship(l, topics[best]) {
				best = i
			}
		}
		if kinship(l, topics[best]) == 0 {
			return false
		}
		topics[best].Lessons = append(topics[best].Lessons, l)
		return true
	})
}

// kinship says how much a topic's written lines have to do with a mined lesson.
func kinship(l domain.Lesson, topic domain.Topic) int {
	n := 0
	for _, other := range topic.Lessons {
		switch {
		case !other.Modelled():
		case l.Program != "" && (other.Program == l.Program || other.Subject == l.Program):
			n += 10
		case TopicOf(l.Task) == conventions && other.Kind == domain.Rule, other.Task != "" && TopicOf(other.Task) == TopicOf(l.Task):
			n++
		}
	}
	return n
}

// writeWritten returns the skill of a writer's topic.
func writeWritten(name, project string, topic domain.Topic) skillmd.Doc {
	title := strings.ReplaceAll(name, "-", " ")
	var body strings.Builder
	fmt.Fprintf(&body, "# %s\n", strings.ToUpper(title[:1])+title[1:])
	section(&body, "", lines(topic.Lessons))
	fallback := skillmd.Inert(strings.NewReplacer("<", "", ">", "").Replace("What earlier sessions learnt in " + project + ". Use for this task: " + title + "."))
	description := cmp.Or(topic.Description, fallback)
	if also := " Also for " + strings.Join(topic.Also, "; ") + "."; len(topic.Also) > 0 && !strings.HasSuffix(description, also) {
		description += also
	}
	return skillmd.Doc{Name: name, Description: description, Body: body.String()}
}
