package identity

import (
	"slices"
	"testing"

	"github.com/knack/knack/core/internal/domain"
)

func TestSpellingsOfARemote(t *testing.T) {
	const azure, github = "https://acme@dev.azure.com/acme/My%20Web/_git/shop", "https://github.com/acme/shop.git"
	for _, c := range []struct {
		a, b string
		// Only what is certain may be sent to a team.
		joined, certain bool
	}{
		{azure, "git@ssh.dev.azure.com:v3/acme/My Web/shop", true, true},
		{azure, "acme@vs-ssh.visualstudio.com:v3/acme/My%20Web/shop", true, true},
		{azure, "https://acme.visualstudio.com/DefaultCollection/My%20Web/_git/shop", true, true},
		{"https://dev.azure.com/acme/_git/shop", "git@ssh.dev.azure.com:v3/acme/shop/shop", true, true},
		{azure, "git@azure-work:v3/acme/My%20Web/shop", true, false},
		{azure, "git@ssh.dev.azure.com:v3/acme/other/shop", false, false},
		{github, "ssh://git@ssh.github.com:443/acme/shop.git", true, true},
		{"https://gitlab.com/acme/shop", "ssh://git@altssh.gitlab.com:443/acme/shop.git", true, true},
		{github, "git@github.com-work:acme/shop.git", true, false},
		{github, "git@work.github.com:acme/shop.git", true, false},
		{github, "gh:acme/shop", true, false},
		{github, "gh:ada/shop", false, false},
		{github, "git@gitserver:acme/shop", false, false},
		{github, "git@gitlab-work:acme/shop", false, false},
		{"https://forge.example.com/acme/shop", "git@forge:acme/shop", true, false},
		{github, "https://gitlab.com/acme/shop", false, false},
		{"https://git.example.com/scm/acme/shop.git", "ssh://git@git.example.com:7999/acme/shop.git", true, false},
		{"https://example.com/bitbucket/scm/~ada/shop.git", "ssh://git@example.com:7999/~ada/shop.git", true, false},
		{"https://gitlab.com/scm/acme/shop", "https://gitlab.com/acme/shop", false, false},
	} {
		a, b := Remote(c.a), Remote(c.b)
		standings, projects := resolve(t, []session{{id: "1", remote: c.a}, {id: "2", day: 1, remote: c.b}, {id: "3", day: 2, remote: c.b}})
		if joined := len(projects) == 1; joined != c.joined || SameRemote(a, b) != c.certain {
			t.Errorf("%s and %s: joined is %t, and certain is %t", c.a, c.b, joined, SameRemote(a, b))
		} else if joined && (standings["2"].Project != a || !projects[0].WasKnownAs(b)) {
			t.Errorf("%s and %s make %+v, which should keep the older ID and know the newer", c.a, c.b, projects[0])
		}
	}
}

func TestProjectsThatChange(t *testing.T) {
	const wiki = "git.example.com/acme/wiki"
	now := func(root, remote string) domain.Repository { return domain.Repository{Root: root, Remote: remote} }
	projectCases{
		"a renamed remote keeps its ID, in other clones too": {
			[]session{
				{checkout: "/w/x", checkoutRemote: shop, now: now("/w/x", blog)},
				{day: 1, checkout: "/w/x", checkoutRemote: blog, now: now("/w/x", blog)},
				{day: 2, cwd: "/w/y", remote: blogURL},
			},
			[]string{shop, shop, shop},
		},
		"a log's remote is a former one only if the checkout is older than the log": {
			[]session{
				{day: 2, remote: shopURL, checkout: "/w/x", checkoutRemote: blog, now: domain.Repository{Root: "/w/x", Remote: blog, Created: day(1)}},
				{day: 0, remote: "https://" + wiki, checkout: "/w/x", checkoutRemote: blog, now: domain.Repository{Root: "/w/x", Remote: blog, Created: day(1)}},
				{day: 3, remote: blogURL},
			},
			[]string{shop, wiki, shop},
		},
		"a template does not join the projects that were made from it": {
			[]session{
				{checkout: "/w/x", checkoutRemote: shop, now: now("/w/x", blog)},
				{day: 1, checkout: "/w/y", checkoutRemote: shop, now: now("/w/y", wiki)},
				{day: 2, checkout: "/w/y", checkoutRemote: wiki, now: now("/w/y", wiki)},
			},
			[]string{shop, shop, wiki},
		},
		"a remote that another checkout still has was not renamed": {
			[]session{
				{checkout: "/w/x", checkoutRemote: shop, now: now("/w/x", shop)},
				{day: 1, checkout: "/w/y", checkoutRemote: shop, now: now("/w/y", blog)},
				{day: 2, checkout: "/w/y", checkoutRemote: blog, now: now("/w/y", blog)},
			},
			[]string{shop, shop, blog},
		},
		"nor was one that a deleted checkout had later": {
			[]session{
				{checkout: "/w/y", checkoutRemote: shop, now: now("/w/y", blog)},
				{day: 1, checkout: "/w/y", checkoutRemote: blog, now: now("/w/y", blog)},
				{day: 2, checkout: "/w/x", checkoutRemote: shop, now: domain.Repository{Root: "/w/x", Remote: shop, Lost: true}},
			},
			[]string{shop, blog, shop},
		},
		"a remote is renamed twice, and then removed": {
			[]session{
				{checkout: "/w/x", checkoutRemote: shop, now: now("/w/x", "")},
				{day: 1, checkout: "/w/x", checkoutRemote: wiki, now: now("/w/x", "")},
				{day: 2, checkout: "/w/x", checkoutRemote: blog, now: now("/w/x", "")},
				{day: 3, checkout: "/w/x", now: now("/w/x", "")},
			},
			[]string{shop, shop, shop, shop},
		},
		"a checkout moves, and another takes its place": {
			[]session{{checkout: "/w/x", now: now("/w/y", "")}, {day: 1, checkout: "/w/x", now: now("/w/x", "")}},
			[]string{"/w/y", "/w/x"},
		},
		"an alias that could stand for two hosts": {
			[]session{{remote: "https://github.com/acme/shop"}, {remote: "https://gitlab.com/acme/shop"}, {day: 1, remote: "work:acme/shop"}, {day: 1, remote: "gitlab-work:acme/shop"}},
			[]string{"github.com/acme/shop", "gitlab.com/acme/shop", "work/acme/shop", "gitlab.com/acme/shop"},
		},
		"Windows paths differ in case and separators": {
			[]session{{cwd: `C:\Work\Shop`}, {day: 1, cwd: `c:/work/shop/`}, {day: 2, cwd: `\\?\C:\WORK\shop`}, {day: 3, cwd: `/c:/work/shop`}, {cwd: `D:\Work\Shop`}},
			[]string{"C:/Work/Shop", "C:/Work/Shop", "C:/Work/Shop", "C:/Work/Shop", "D:/Work/Shop"},
		},
		"Linux paths do not": {
			[]session{{cwd: "/work/Shop"}, {cwd: "/work/shop"}},
			[]string{"/work/Shop", "/work/shop"},
		},
	}.run(t)
}

func TestAWindowsFolderIsCutOffInAnyCase(t *testing.T) {
	got := session{cwd: `C:\Work\Shop`, events: edited(`c:\work\SHOP\Tax\Rates.go`)}.subject().Traces.Paths
	if !slices.Equal(got, []string{"Tax/Rates.go"}) {
		t.Errorf("got %q", got)
	}
}

func TestAPersonHasTheLastWord(t *testing.T) {
	const fork = "example.com/ada/shop"
	files := edited(numbered("tax", 3)...)
	sessions := []session{
		{id: "1", cwd: "/a/shop", remote: shopURL, events: files},
		{id: "2", day: 1, cwd: "/b/shop", remote: "https://" + fork, events: files},
		{id: "3", day: 2, cwd: "/c/notes"},
	}
	standings, _ := resolve(t, sessions,
		domain.Grouping{First: "/c/notes", Second: fork}, domain.Grouping{First: "/c/notes", Second: shop}, domain.Grouping{First: shop, Second: fork, Apart: true})
	got := []string{standings["1"].Project, standings["2"].Project, standings["3"].Project}
	if want := []string{shop, "/c/notes", "/c/notes"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
