package core_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/internal/logtest"
)

func TestOrdinaryWorkOutsideTheCheckoutIsSent(t *testing.T) {
	p := newPair(t)
	must(t, logtest.Checkout(filepath.Join(p.home, ".nvm"), "https://git.example.com/tools/nvm"))
	p.roam(t, strings.ReplaceAll(`$ cat ~/go/pkg/mod/example.com/cart@v1.0.0/cart.go ~/.nvm/nvm.sh
		START
		$ mkdir -p TEMP/try && cd TEMP/try && git init
		$ cd TEMP/try && make
		CART
		$ cp ../bank/rates.txt TEMP/try
		$ cd TEMP/try && cat rates.txt
		RATES
		$ git worktree add -b fix ../shop-fix main
		$ cd ../shop-fix && make
		BACK
		$ git -C ../bank worktree add ../bank-fix
		$ cd ../bank-fix && make
		QUOTED
		$ cd /tmp && cat hosts
		HOSTS
		$ mkdir TEMP/copy && git clone https://git.example.com/acme/bank TEMP/copy
		$ cd TEMP/copy && cat loans.txt
		LOANS
		$ cat ~/go/src/bank/fees.txt
		FEES
		$ mkdir -p ~/notes && cat ~/notes/today.txt
		DIARY`, "TEMP", filepath.ToSlash(tempDir(t))))
	p.sync(t)
	requireMarks(t, p.hub, shopMarks)
}
