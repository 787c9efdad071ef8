package transfer

import (
	"testing"
)

func TestOnlyARemoteTravelsWhole(t *testing.T) {
	for id, want := range map[string][2]string{
		"":                      {},
		"example.com/acme/shop": {"example.com/acme/shop", ""},
		"forge/shop":            {"forge/shop", ""},
		"/home/ada/work/shop":   {"", "shop"},
		"C:/Users/ada/shop":     {"", "shop"},
		`C:\Users\ada\shop`:     {"", "shop"},
		`\\server\ada\shop`:     {"", "shop"},
		"~/work/shop":           {"", "shop"},
		"shop":                  {"", "shop"},
	} {
		if remote, folder := portableProject(id); [2]string{remote, folder} != want {
			t.Errorf("%q gave %q and %q", id, remote, folder)
		}
	}
}
