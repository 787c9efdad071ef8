// Package metrics describes a hub to Prometheus.
package metrics

import (
	"context"
	"io"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/common/expfmt"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// ContentType is that of what [Metrics.Write] writes.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// Metrics are those of one process.
type Metrics struct {
	hub      *core.Hub
	process  *prometheus.Registry
	requests *prometheus.CounterVec
	times    *prometheus.HistogramVec
}

// New returns metrics that have counted no request.
func New(hub *core.Hub) *Metrics {
	m := &Metrics{
		hub: hub, process: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "knack_requests_total", Help: "Requests that this process has answered.",
		}, []string{"route", "status"}),
		times: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "knack_request_duration_seconds", Help: "The time that this process took to answer a request.",
			Buckets: []float64{.005, .02, .05, .1, .2, .5, 1, 2.5, 10, 30},
		}, []string{"route"}),
	}
	m.process.MustRegister(m.requests, m.times, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Count notes a request. Its route must be one of a fixed set.
func (m *Metrics) Count(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.times.WithLabelValues(route).Observe(took.Seconds())
}

// Write writes a tenant's metrics. For the default tenant, it adds those of the other tenants and of the process.
func (m *Metrics) Write(ctx context.Context, w io.Writer, tenant string) (err error) {
	now := prometheus.NewRegistry()
	tenants, sources := []string{tenant}, prometheus.Gatherers{now}
	var found samples
	if tenant == client.DefaultTenant {
		if tenants, err = m.hub.TenantNames(ctx); err != nil {
			return err
		}
		sources = append(sources, m.process)
		found.addPools(m.hub)
	}
	for _, name := range tenants {
		if err := found.addTenant(ctx, m.hub, name); err != nil {
			return err
		}
	}
	now.MustRegister(found)
	families, err := sources.Gather()
	for _, family := range families {
		if err == nil {
			_, err = expfmt.MetricFamilyToText(w, family)
		}
	}
	return err
}

// samples are values that were read for one scrape.
type samples []prometheus.Metric

func (samples) Describe(chan<- *prometheus.Desc) {}

func (s samples) Collect(out chan<- prometheus.Metric) {
	for _, sample := range s {
		out <- sample
	}
}

func (s *samples) add(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
	*s = append(*s, prometheus.MustNewConstMetric(prometheus.NewDesc("knack_"+name, help, nil, labels), kind, value))
}

const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue

func (s *samples) addTenant(ctx context.Context, root *core.Hub, name string) error {
	hub, err := root.Tenant(ctx, name)
	if err != nil {
		return err
	}
	v, err := hub.Vitals()
	if err != nil {
		return err
	}
	tenant := prometheus.Labels{"tenant": name}
	s.add(gauge, "uploads_waiting", "Uploads that no pass has finished with.", float64(v.Waiting), tenant)
	s.add(gauge, "learning_behind_seconds", "The age of the oldest upload that no pass has finished with.", v.Behind.Seconds(), tenant)
	s.add(counter, "pass_seconds_total", "The time that this process has spent in passes.", v.Passes.Took.Seconds(), tenant)
	s.add(counter, "sessions_mined_total", "Sessions that this process has mined, each as often as its project was.", float64(v.Mined), tenant)
	for result, n := range map[string]int64{"finished": v.Passes.Finished, "failed": v.Passes.Failed} {
		s.add(counter, "passes_total", "Passes that this process has run.", float64(n), prometheus.Labels{"tenant": name, "result": result})
	}
	s.add(gauge, "model_projects_waiting", "Projects whose live skills gain no lessons until a model has answered.", float64(v.AwaitingModel), tenant)
	s.add(gauge, "model_calls_today", "Calls to models in the day that the cap is for.", float64(v.Spent.Calls), tenant)
	for direction, n := range map[string]int{"input": v.Spent.Input, "output": v.Spent.Output} {
		s.add(gauge, "model_tokens_today", "Models' tokens in the day that the cap is for.", float64(n), prometheus.Labels{"tenant": name, "direction": direction})
	}
	return nil
}

func (s *samples) addPools(hub *core.Hub) {
	for _, p := range hub.Pools() {
		for state, n := range map[string]int32{"busy": p.Busy, "idle": p.Idle} {
			s.add(gauge, "database_connections", "This process's connections to PostgreSQL.", float64(n), prometheus.Labels{"pool": p.Name, "state": state})
		}
		pool := prometheus.Labels{"pool": p.Name}
		s.add(gauge, "database_connections_limit", "The most connections that a pool may have.", float64(p.Most), pool)
		s.add(counter, "database_wait_seconds_total", "The time that this process has waited for a connection.", p.Waited.Seconds(), pool)
	}
}
