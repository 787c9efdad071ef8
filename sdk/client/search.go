package client

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// SearchRequest asks for the skills or the trajectories that best answer a query.
type SearchRequest struct {
	Query string `json:"query"`
	// TopK is the most results wanted, up to [MaxTopK]. Zero means [DefaultTopK].
	TopK int `json:"top_k,omitempty"`
	// Project, if it is the ID of one, leaves out all other projects. The person's own skills stay.
	Project string `json:"project,omitempty"`
	// Agent, Since, Before and Failures apply to sessions only. Agent leaves out those of all other agents.
	Agent string `json:"agent,omitempty"`
	// Since and Before leave out the events before the one time, and from the other on.
	Since  time.Time `json:"since,omitzero"`
	Before time.Time `json:"before,omitzero"`
	// Failures searches only the commands that failed.
	Failures bool `json:"failures,omitempty"`
	// All includes the skills that are not live.
	All bool `json:"all,omitempty"`
	// Rerank says whether a model orders the best results. Nil leaves that to search.rerank in config.yaml.
	Rerank *bool `json:"rerank,omitempty"`
}

// SetDays limits the request to the days from since, in a form of [ParseSince], to the end of a date such as 2026-03-01.
// An empty text changes nothing.
func (r *SearchRequest) SetDays(since, until string, zone *time.Location) error {
	if since != "" {
		start, err := ParseSince(since, time.Now().In(zone))
		if err != nil {
			return err
		}
		if r.Since = start; start.Unix() == 0 {
			r.Since = time.Time{} // "all" includes the sessions with no date
		}
	}
	if until != "" {
		day, err := time.ParseInLocation(time.DateOnly, until, zone)
		if err != nil {
			return fmt.Errorf("%q is not a date such as 2026-03-01", until)
		}
		r.Before = day.AddDate(0, 0, 1)
	}
	return nil
}

// Limits on a search's results.
const (
	DefaultTopK = 5
	MaxTopK     = 1000
)

// SearchResult holds hits, best first.
type SearchResult[Hit any] struct {
	Results []Hit `json:"results"`
	// Searched is the number of skills or trajectories that were looked through.
	Searched int `json:"searched"`
	// Pending is the number of skills or atoms that await a vector, and are matched by their words meanwhile.
	Pending int `json:"pending"`
	// Unseen says that no session that was searched holds the query's text, so that any results are loose. It is never set for skills.
	Unseen bool `json:"unseen,omitempty"`
	// Reranked says that the order is a model's, and not that of the similarities.
	Reranked bool     `json:"reranked"`
	Warnings []string `json:"warnings"`
}

// SkillHit is a skill that answers a query.
type SkillHit struct {
	// Similarity is from 0 to 1.
	Similarity float64 `json:"similarity"`
	Skill
}

// TrajectoryHit is a trajectory that answers a query.
type TrajectoryHit struct {
	// Similarity is from 0 to 1.
	Similarity float64 `json:"similarity"`
	Trajectory
	// Match is the text that matched, with the rest of its lines. Event is the ID of the event that holds it, and Time is when that was.
	Match string    `json:"match"`
	Event string    `json:"event"`
	Time  time.Time `json:"time,omitzero"`
	// Loose says that the event is only like the query, and does not hold its text. It then has no failed command and no cure.
	Loose bool `json:"loose"`
	// FailedCommand is set if the event is a command that failed.
	FailedCommand string `json:"failed_command,omitempty"`
	// Fix is the command that then passed, or empty. FixEvent is the ID of its event.
	Fix      string `json:"fix"`
	FixEvent string `json:"fix_event,omitempty"`
	// RanFirst lists, in order, up to five commands that changed something before Fix passed. Edited lists the files that were edited by then.
	RanFirst []string `json:"ran_first,omitempty"`
	Edited   []string `json:"edited,omitempty"`
	// Atom is the task that the event belongs to.
	Atom   Atom        `json:"atom"`
	Status IndexStatus `json:"status"`
	// Skills are those that its root trajectory loaded.
	Skills []LoadedSkill `json:"skills"`
}

// IndexStatus says how far the index has come with an atom.
type IndexStatus string

// The statuses.
const (
	Indexed IndexStatus = "indexed"
	// VectorPending is an atom that was found by its words, and awaits its vector.
	VectorPending IndexStatus = "pending"
)

// LoadedSkill is a side of a skill that a trajectory loaded.
type LoadedSkill struct {
	Name string `json:"name"`
	Side string `json:"side"`
}

// ReindexRequest asks for the search index to be built again.
type ReindexRequest struct {
	// Vectors also discards the vectors that an endpoint gave, which costs tokens to fetch again.
	Vectors bool `json:"vectors,omitempty"`
}

// ReindexResult counts what the index holds.
type ReindexResult struct {
	Trajectories int `json:"trajectories"`
	Atoms        int `json:"atoms"`
	// Pending is the number of skills and atoms that still await a vector.
	Pending  int      `json:"pending"`
	Warnings []string `json:"warnings"`
}

// SearchSkills returns the skills that best answer a query.
func (c *Client) SearchSkills(ctx context.Context, req SearchRequest) (SearchResult[SkillHit], error) {
	return call[SearchResult[SkillHit]](ctx, c, http.MethodPost, "/skills/search", req)
}

// SearchTrajectories returns the trajectories that best answer a query.
func (c *Client) SearchTrajectories(ctx context.Context, req SearchRequest) (SearchResult[TrajectoryHit], error) {
	return call[SearchResult[TrajectoryHit]](ctx, c, http.MethodPost, "/trajectories/search", req)
}

// Reindex builds the search index again, and waits for all the vectors that it lacks.
func (c *Client) Reindex(ctx context.Context, req ReindexRequest) (ReindexResult, error) {
	return call[ReindexResult](ctx, c, http.MethodPost, "/reindex", req)
}
