package domain

import "testing"

func TestOnlyWindowsPathsIgnoreCaseAndSeparators(t *testing.T) {
	for _, c := range []struct {
		dir, path    string
		within, same bool
	}{
		{`C:\Work\Shop`, `c:/work/shop`, true, true},
		{`c:/work/shop`, `C:\WORK\Shop\web`, true, false},
		{`C:\Work\Shop`, `c:\work\shopping`, false, false},
		{`C:\Work\Shop`, `D:\Work\Shop`, false, false},
		{`\\Files\Team\Shop`, `\\files\team\shop`, true, true},
		{`\\wsl$\Debian\Shop`, `\\wsl$\Debian\shop`, false, false},
		{"/work/Shop", "/work/shop", false, false},
		{"/work/shop", "/work/shop/web", true, false},
	} {
		if within, same := Within(c.dir, c.path), SameFolder(c.dir, c.path); within != c.within || same != c.same {
			t.Errorf("%s and %s: within is %t, and same is %t", c.dir, c.path, within, same)
		}
	}
}
