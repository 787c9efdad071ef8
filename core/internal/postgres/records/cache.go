package records

import (
	"maps"
	"strings"
	"sync"
)

// cache is a copy of a small table. It reads again only the records that were written.
type cache struct {
	// reading is held while records is brought up to date.
	reading sync.Mutex
	// records is replaced and never changed, since callers share it.
	records map[string][]byte

	mu    sync.Mutex
	stale map[string]bool // nil while all records are
}

// manyStale is the number of records from which one query for the whole table is quicker than one for each.
const manyStale = 20

func (c *cache) all(r *Records, t *table) (_ map[string][]byte, err error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	c.mu.Lock()
	stale := c.stale
	if stale == nil || len(stale) > 0 {
		c.stale = map[string]bool{}
	} else if c.records != nil {
		c.mu.Unlock()
		return c.records, nil
	}
	c.mu.Unlock()
	if c.records == nil || stale == nil || len(stale) >= manyStale {
		c.records, err = r.collect(t.withPrefix(r.tenant.ID, t.prefix))
	} else {
		c.records = maps.Clone(c.records)
		for key := range stale {
			if c.records[key], err = r.read(t, key); err != nil {
				break
			}
		}
	}
	if err != nil {
		c.records = nil
	}
	return c.records, err
}

// expire has the cached copies of some records, or of all, read again.
func (r *Records) expire(keys []string, all bool) {
	for t, c := range r.caches {
		c.mu.Lock()
		if all {
			c.stale = nil
		}
		for _, key := range keys {
			if c.stale != nil && strings.HasPrefix(key, t.prefix) {
				c.stale[key] = true
			}
		}
		c.mu.Unlock()
	}
}
