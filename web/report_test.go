package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/knack/knack/sdk/client"
)

func TestReportPage(t *testing.T) {
	s := serveSite(t)
	admin, _ := s.signIn(t, client.Admin)
	for path, wanted := range map[string][]string{
		"/report": {"No session in this period", "/report?since=all"},
		"/report?since=all": {
			"<title>Week of 2 Mar: 2 repeated failures, in 2 sessions</title>", "rates.json", "2 times in 2 sessions", "20 s", "no tokens logged",
			"a live lesson covers it", "its lesson is not live yet",
		},
		"/report?since=2026-02-01&project=shop": {"Since 1 Feb 2026", "Week of 2 Mar: 1 repeated failure,"},
		"/skills/" + s.live:                     {"not shown yet", "failed in 2 of 2 sessions before, 0 of 0 since: too few to tell"},
	} {
		status, page := admin.get(path)
		for _, text := range wanted {
			if status != http.StatusOK || !strings.Contains(page, text) {
				t.Errorf("%s gave %d, without %q:\n%s", path, status, text, page)
			}
		}
	}
	if status, page := admin.get("/report?since=soon"); status != http.StatusBadRequest || !strings.Contains(page, "give a date") {
		t.Errorf("a bad period gave %d:\n%s", status, page)
	}
	reader, _ := s.signIn(t, client.Reader)
	if _, page := reader.get("/report?since=all"); strings.Contains(page, "rates.json") {
		t.Error("a reader sees the owner's own failures")
	}
}
