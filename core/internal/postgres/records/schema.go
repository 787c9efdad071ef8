package records

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/store"
)

const sessionsTable = "sessions"

// documents names the table of each kind of record that is kept whole, by the start of its keys in the store.
var documents = map[string]string{
	"atoms/":              "atoms",
	"traces/":             "traces",
	"observed/":           "observations",
	"digest/":             "digests",
	"uses/":               "skill_uses",
	"passages/":           "passages",
	"vectors/":            "session_vectors",
	"embedded/":           "embedded_sessions",
	"pending/trajectory/": "changed_sessions",
	"pending/masked/":     "masked_texts",
	"pending/scrub/":      "unscrubbed_sessions",
	"forgotten/":          "forgotten_sessions",
	"forgotten-events/":   "forgotten_events",
	"sent/":               "sent_sessions",

	"project/":         "projects",
	"pending/project/": "due_projects",
	"mined/":           "mined_projects",
	"recurring/":       "recurring_failures",
	"activity/":        "project_activity",
	"survey/":          "project_surveys",
	"notes/":           "writer_notes",
	"memories/":        "agent_memories",
	"erased-lines/":    "erased_lines",
	"erased-by-hub/":   "lines_erased_by_hub",

	"life/":         "skill_lives",
	"buffer/":       "skill_candidates",
	"exposure/":     "skill_exposures",
	"rejected/":     "rejected_lessons",
	"kept/":         "kept_lessons",
	"pending/rule/": "members_rules",

	"source/":     "logs",
	"skipped/":    "skipped_logs",
	"registry/":   "registered_folders",
	"ignored/":    "ignored_folders",
	"repository/": "repositories",

	"team/":             "team_settings",
	"member-edit/":      "member_edits",
	"rejected-edit/":    "rejected_edits",
	"forgotten-person/": "forgotten_people",
	"revoked-token/":    "revoked_tokens",
	"membership/":       "memberships",
	"left-hub/":         "left_hubs",

	"model/reply/":  "model_replies",
	"model/expiry/": "model_reply_expiries",

	"meta/":          "store_settings",
	"pending/":       "pending_steps",
	"began/":         "milestones",
	"groupings/":     "project_groupings",
	"went-live/":     "lessons_went_live",
	"export-key":     "export_keys",
	"skill-vectors/": "skill_vectors",
	"offers/":        "offer_counts",
	"dismissed/":     "dismissed_proposals",
}

// cached lists the small tables that each upload or sync reads. A process keeps them in memory.
var cached = []string{
	"team_settings", "forgotten_people", "forgotten_sessions", "forgotten_events", "ignored_folders", "repositories",
	"store_settings", "milestones", "memberships",
}

// unfollowed lists the tables of which no process keeps anything in memory, so that their writes need not be logged.
var unfollowed = []string{
	"events", "uploads", "receipts", "members", "audit_log", "model_spending", "model_replies", "model_reply_expiries",
	"traces", "observations", "digests", "passages", "embedded_sessions", "changed_sessions", "due_projects", "pending_steps", "logs",
}

// unheld lists the tables that requests write beside a pass. Their writes are never held back.
var unheld = []string{
	"tokens", "revoked_tokens", "members", "member_edits", "rejected_edits", "members_rules", "team_settings", "skill_exposures",
	"model_replies", "model_reply_expiries", "offer_counts", "skill_vectors", "dismissed_proposals", "kept_lessons", "memberships",
}

var (
	uploads = columnsOf(table{name: "uploads", prefix: "inbox/", key: "session", number: "number"}, "header, replaces, events",
		func(p *store.PackedParcel) []any { return []any{&p.Header, &p.Replaces, &p.Chunk} })
	members = columnsOf(table{name: "members", prefix: "member/", key: "name"}, "role, synced, projects",
		func(m *store.Member) []any { return []any{&m.Role, instant{&m.Synced}, &m.Projects} })
	tokens = columnsOf(table{name: "tokens", prefix: "token/", key: "name"}, "digest, role, acts_in, created, expires",
		func(t *store.Token) []any {
			return []any{&t.Digest, &t.Role, &t.Tenant, instant{&t.Created}, optionalInstant{&t.Expires}}
		})
	auditLog = table{
		name: "audit_log", prefix: "audit/", number: "id", read: "id, time, actor, action, target, failed", written: "time, actor, action, target, failed",
		encode: encoder(auditColumns),
		decode: decoder(func(e *store.AuditEntry) []any { return append([]any{&e.ID}, auditColumns(e)...) }),
	}
)

func auditColumns(e *store.AuditEntry) []any {
	return []any{instant{&e.Time}, text{&e.Actor}, text{&e.Action}, text{&e.Target}, &e.Failed}
}

// allTables lists every table that holds records of the store.
func allTables() []table {
	all := []table{
		uploads, members, tokens, auditLog,
		{name: sessionsTable, prefix: "trajectory/", key: "session", read: "record", written: "project, root, member, started, record", encode: sessionColumns, decode: asStored},
		{name: "events", prefix: "events/", key: "session", number: "chunk", read: "events", written: "events", encode: func(b []byte) ([]any, error) { return []any{b}, nil }, decode: asStored},
		{name: "audit_counts", prefix: "count/", key: "key", read: "record", decode: asStored},
		columnsOf(table{name: "receipts", prefix: "upload-mark/", key: "series"}, "last", func(last *int) []any { return []any{last} }),
		columnsOf(table{name: "model_spending", prefix: "model/spent/", key: "day"}, "calls, cached, input, output",
			func(s *domain.Spend) []any { return []any{&s.Calls, &s.Cached, &s.Input, &s.Output} }),
	}
	for prefix, name := range documents {
		all = append(all, table{name: name, prefix: prefix, key: "key", read: "record", written: "record", encode: asDocument, decode: asStored})
	}
	return all
}

// asDocument fits a record to a json column, which takes only valid UTF-8. Go's decoder makes the same replacements.
func asDocument(record []byte) ([]any, error) {
	return []any{strings.ToValidUTF8(string(record), "\uFFFD")}, nil
}

func sessionColumns(record []byte) ([]any, error) {
	var t struct {
		Project string    `json:"project"`
		Root    string    `json:"root"`
		Member  string    `json:"member"`
		Started time.Time `json:"started"`
	}
	if err := json.Unmarshal(record, &t); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	document, err := asDocument(record)
	return append([]any{postgres.Text(t.Project), postgres.Text(t.Root), postgres.Text(t.Member), optionalInstant{&t.Started}}, document...), err
}
