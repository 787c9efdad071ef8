package home

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/sdk/client"
)

// TenantsIn lists the tenants in a home's folder, other than the default one.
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

// Tenants lists the tenants of a default tenant's home, other than the default one.
func (h *Home) Tenants(ctx context.Context) ([]string, error) {
	if h.Database == nil {
		return TenantsIn(h.Dir)
	}
	names, err := h.Database.Tenants(ctx)
	return slices.DeleteFunc(names, func(name string) bool { return name == client.DefaultTenant }), err
}

// HasTeamTenant reports whether [client.TeamTenant] exists.
func (h *Home) HasTeamTenant() (bool, error) {
	if h.Database != nil {
		names, err := h.Tenants(context.Background())
		return slices.Contains(names, client.TeamTenant), err
	}
	_, err := os.Stat(h.TenantDir(client.TeamTenant))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// TenantPattern matches a valid tenant name. It allows no capitals, because the name becomes a folder's and some file systems
// ignore case.
var TenantPattern = lazy.MustCompile(`^(?:[a-z0-9][a-z0-9_-]{0,63}|` + regexp.QuoteMeta(client.TeamTenant) + `)$`)

// TenantDir returns the folder of the named tenant.
func (h *Home) TenantDir(name string) string { return filepath.Join(h.Dir, "tenants", name) }
