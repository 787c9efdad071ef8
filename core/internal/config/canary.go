package config

import (
	"maps"
	"time"
)

// Canary says how a rewrite of a live skill is tried.
type Canary struct {
	Enabled bool
	// Probability is staging's share of the time at the start of a trial.
	Probability float64
	// MinSamples is the fewest scores that each side needs, and MaxSamples the most for both sides together.
	MinSamples, MaxSamples int
	// MaxHold is the longest that a trial runs, and Rotate how long one side stays installed.
	MaxHold, Rotate time.Duration
}

// Mine says what knack does about skills that go unused.
type Mine struct {
	AutoPrune bool
}

const day = 24 * time.Hour

var defaultCanary = Canary{Enabled: true, Probability: 0.2, MinSamples: 5, MaxSamples: 120, MaxHold: 14 * day, Rotate: 5 * time.Minute}

func withCanary(all map[string]setter) map[string]setter {
	maps.Copy(all, map[string]setter{
		"canary.enabled": func(c *Config, v value) error { return into(&c.Canary.Enabled, v.flag) },
		"canary.probability": func(c *Config, v value) (err error) {
			c.Canary.Probability, err = v.between(0, 1)
			return err
		},
		"canary.min_samples": func(c *Config, v value) error { return into(&c.Canary.MinSamples, v.positiveCount) },
		"canary.max_samples": func(c *Config, v value) error { return into(&c.Canary.MaxSamples, v.positiveCount) },
		"canary.max_days_hold": func(c *Config, v value) error {
			days, err := v.between(0, 36500)
			c.Canary.MaxHold = time.Duration(days * float64(day))
			return err
		},
		"canary.rotate_interval": func(c *Config, v value) (err error) {
			if c.Canary.Rotate, err = v.seconds(); err == nil && c.Canary.Rotate == 0 {
				return v.errorf("want more than 0 seconds")
			}
			return err
		},
		"mine.auto_prune": func(c *Config, v value) error { return into(&c.Mine.AutoPrune, v.flag) },
	})
	return all
}

func (v value) between(least, most float64) (float64, error) {
	if _, err := v.text(); err != nil {
		return 0, err
	}
	n, err := v.number()
	if err != nil || n < least || n > most {
		return 0, v.errorf("want a number from %v to %v", least, most)
	}
	return n, nil
}

func (v value) positiveCount() (int, error) {
	n, err := v.count()
	if err == nil && n == 0 {
		return 0, v.errorf("want 1 or more")
	}
	return n, err
}
