package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/sdk/client"
)

// TenantsIn names the tenants of a home beside the default one.
func TenantsIn(home string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(home, "tenants"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names := []string{}
	for _, entry := range entries {
		if name := entry.Name(); TenantPattern.MatchString(name) && name != client.DefaultTenant && !entry.Type().IsRegular() {
			names = append(names, name)
		}
	}
	return names, nil
}

func (h *Home) HasTeamTenant() (bool, error) {
	_, err := os.Stat(h.TenantDir(client.TeamTenant))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// TenantPattern has no capitals, since it names a folder, and some file systems would take two such names for one.
var TenantPattern = lazy.MustCompile(`^(?:[a-z0-9][a-z0-9_-]{0,63}|` + regexp.QuoteMeta(client.TeamTenant) + `)$`)

func (h *Home) TenantDir(name string) string { return filepath.Join(h.Dir, "tenants", name) }
