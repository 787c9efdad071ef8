package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// fakeAgent prints an answer in the forms of both claude and codex. It takes the script's folder and its own name.
const fakeAgent = `#!/bin/sh
PATH=/usr/bin:/bin
cd '%s' || exit
error=$(sed -n 's/^\[\(e-[^]]*\)\].*/\1/p' | sed -n 1p)
echo %s >>called
while [ -e hang ]; do sleep 0.05; done
text=$(sed -e "s/ERROR/$error/" -e 's/["\\]/\\&/g' reply | tr -d '\n')
printf '{"type":"result","result":"%%s"}\n' "$text"
printf '{"type":"item.completed","item":{"type":"agent_message","text":"%%s"}}\n' "$text"
`

func fakeAgents(ts *testscript.TestScript, names []string) {
	dir := ts.MkAbs("agents")
	ts.Check(os.MkdirAll(dir, 0o700))
	for _, name := range names {
		ts.Check(os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, fakeAgent, ts.Getenv("WORK"), name), 0o700))
	}
	ts.Setenv("PATH", ts.Getenv("BIN")+string(filepath.ListSeparator)+dir)
}
