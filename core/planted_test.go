package core_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/knack/knack/internal/leaktest"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/internal/modeltest"
	"github.com/knack/knack/sdk/client"
)

// In each form, § stands for the secret.
var (
	// namedForms say what they hold, so the secret is never stored.
	namedForms = []string{
		"deploy --api-token §", "deploy --password=§", "mysql -u app -p§", "curl -u ada:§ localhost",
		"DB_PASSWORD=§ make", `export SERVICE_SECRET="§"`, "docker run -e SMTP_PASS=§ app",
		`curl -H "Authorization: Bearer §" localhost`, `curl -H 'X-Api-Key: §' localhost`, "Cookie: session=§",
		"postgres://app:§@db.example.com/shop", "https://api.example.com/v1?access_token=§&page=2",
		`{"client_secret": "§"}`, `{"body": "{\"password\": \"§\"}"}`,
		"the admin password is §, thanks", "use § as the password",
		"**Password:** §", "| API key | `§` |", "\x1b[32mpassword\x1b[0m: \x1b[1m§\x1b[0m", `passwords = ["§"]`, `password = """§"""`,
		"secrets: {db: §}", "my token is §", "git config github.token §", "openssl rsa -passout pass:§", "vault login §", "htpasswd -b f bob §",
	}
	// unnamedForms do not, so the secret is stored, and must not leave.
	unnamedForms = []string{"ZED=§ make", "deploy --with §", `{"blob": "§"}`, "it printed § twice"}
	// vendorForms hold 40 hex digits, as a commit hash has, which only gitleaks' rules or their place in a command tell apart.
	vendorForms = []string{"datadog: §", "sgp_§", "unlocker --with §"}
)

// plot makes up secrets, and remembers where it put each.
type plot struct {
	*rand.Rand
	// named and unnamed map each secret to its field and form.
	named, unnamed map[string]string
	// markers maps a harmless word to each field, which shows that the field is stored and sent.
	markers map[string]string
	// slots are pairs of a word in a script, and the JSON text that replaces it in the log.
	slots []string
}

// value has 24 characters, in groups of a capital, a small letter and a digit.
func (p *plot) value() string {
	var v []byte
	for range 8 {
		v = append(v, byte('A'+p.IntN(26)), byte('a'+p.IntN(26)), byte('0'+p.IntN(10)))
	}
	return string(v)
}

// plant returns a form with a new secret in it.
func (p *plot) plant(field, form string) string {
	secret, planted := p.value(), p.named
	switch {
	case form == "§":
		secret, planted = marker+strconv.Itoa(10+len(p.markers)), p.markers
	case slices.Contains(vendorForms, form):
		secret, planted = fmt.Sprintf("%016x%016x%08x", p.Uint64(), p.Uint64(), p.Uint32()), p.unnamed
	case slices.Contains(unnamedForms, form):
		planted = p.unnamed
	}
	planted[secret] = fmt.Sprintf("%q in %s", form, field)
	return strings.Replace(form, "§", secret, 1)
}

// slot returns a word for a script, which stands for any text.
func (p *plot) slot(text string) string {
	quoted, _ := json.Marshal(text)
	word := fmt.Sprintf("SLOT%dX", len(p.slots))
	p.slots = append(p.slots, word, string(quoted[1:len(quoted)-1]))
	return word
}

// script has a form in each field of each kind of event.
func (p *plot) script(form string) string {
	in := func(field string) any { return p.slot(p.plant(field, form)) }
	return fmt.Sprintf(`> From now on, always go by this: %s
		< I will go by %s
		$ %s ## %s
		%s
		! ./scripts/check.sh
		Error: refused %s
		@edit %s
		-%s
		+%s
		@fetch %s
		%s
		@read notes.txt
		%s
		@skill deploying main 3f78685
		%s`,
		in("a prompt"), in("a reply"), in("a command"), in("a description"), in("an output"), in("a failure"),
		in("an edit's path"), in("a removed line"), in("an added line"),
		in("a tool's input"), in("a tool's output"), in("a file that was read"), in("a skill"))
}

// clipped returns a text of some size that is secrets from end to end, so that each cut meets one or its name.
func (p *plot) clipped(field string, size int, between string) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(p.plant(field+" that is clipped", namedForms[p.IntN(len(namedForms))]) + between)
	}
	return p.slot(text.String())
}

// marker is harmless, and is planted beside the secrets. A place that lacks it was not really searched.
const marker = "quinceharbour"

// write puts secrets in the logs of two agents, and in their checkout's remote.
func (p *plot) write(t *testing.T, home string) {
	shop, claude := filepath.Join(home, "shop"), filepath.Join(home, ".claude")
	remote := func(field string) string { return p.plant(field, "https://ada:§@git.example.com/acme/shop") }
	must(t, logtest.Checkout(shop, remote("a checkout's remote")))
	sessions := 0
	session := func(cwd, branch, script string) {
		id := "planted" + strconv.Itoa(sessions)
		must(t, logtest.Session{ID: id, Cwd: cwd, Hour: sessions, Script: script}.WriteClaudeCode(claude))
		file := filepath.Join(claude, "projects", "made-up", id+".jsonl")
		log, err := os.ReadFile(file)
		must(t, err)
		text := strings.ReplaceAll(string(log), `"entrypoint"`, `"gitBranch":"`+p.slot(branch)+`","entrypoint"`)
		// The last call has no result yet, so the cursor holds it. The line before it is broken.
		text += `{"type":"user","message":` + p.slot(p.plant("a broken line", namedForms[4])) + "\n"
		text += `{"type":"assistant","uuid":"open-` + id + `","sessionId":"` + id + `","message":{"role":"assistant","content":[{"type":"tool_use","id":"open-` + id +
			`","name":"Bash","input":{"command":"` + p.slot(p.plant("a call with no result", namedForms[sessions%len(namedForms)])) + `"}}]}}` + "\n"
		must(t, os.WriteFile(file, []byte(strings.NewReplacer(p.slots...).Replace(text)), 0o600))
		sessions, p.slots = sessions+1, nil
	}
	for _, form := range slices.Concat(namedForms, unnamedForms, vendorForms, []string{"§"}) {
		session(shop, p.plant("a branch", form), p.script(form))
	}
	session(filepath.Join(shop, p.plant("a folder", "api_key=§")), "main", "> Look around.\n$ ls")
	for _, between := range []string{"\n", " ; "} {
		session(shop, "main", fmt.Sprintf("> Show it all.\n$ ./scripts/dump.sh\n%s\n< %s\n@fetch %s\n%s\n@edit all.txt\n+%s",
			p.clipped("an output", 34<<10, between), p.clipped("a reply", 5<<10, between), p.clipped("an input", 2<<10, between),
			p.clipped("a page", 2<<10, between), p.clipped("a diff", 2<<10, between)))
	}
	// What recurs becomes a lesson, so these sessions of another agent share their secrets.
	flag, variable := p.plant("a lesson's evidence", "--api-token §"), p.plant("a lesson's evidence", "deploy --with §")[len("deploy "):]
	recurring := fmt.Sprintf(`> Run the tests, please.
		! ./scripts/test.sh %[3]s
		FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/%[1]s.json'
		$ RATES_FILE=tests/%[1]s.json ./scripts/test.sh
		OK
		> Now lint it.
		! make lint %[2]s %[3]s
		make: golangci-lint: command not found in %[1]s
		$ mise exec -- make lint %[2]s %[3]s
		OK
		> No. From now on, always build with %[4]s
		$ %[5]s
		built`, marker, flag, variable, p.plant("a rule", "ZED=§ make"), p.plant("a recipe", "ZED=§ make"))
	for day := range 3 {
		s := logtest.Session{ID: "recurring" + strconv.Itoa(day), Cwd: shop, Remote: remote("a log's remote"), Day: 3 + day, Script: recurring}
		must(t, s.WriteCodex(filepath.Join(home, ".codex")))
	}
}

func TestPlantedSecretsAreNowhere(t *testing.T) {
	seed, _ := strconv.ParseUint(os.Getenv("KNACK_TEST_SEED"), 10, 64)
	p := &plot{Rand: rand.New(rand.NewPCG(seed, 1)), named: map[string]string{}, unnamed: map[string]string{}, markers: map[string]string{}}
	model := modeltest.New(t)
	model.Handle(func(r modeltest.Request) modeltest.Reply {
		if r.Input != nil {
			return modeltest.Reply{}
		}
		return map[string]modeltest.Reply{
			"starts": modeltest.Say(`{"starts":[1]}`), "score": modeltest.Say(`{"score":7,"reason":"a detour"}`),
			"skills": modeltest.Say(modeltest.Cite(r.Prompt, replyOf("test-shop", line{"fix", "Run ´RATES_FILE=tests/" + marker + ".json ./scripts/test.sh´.", "e " + marker}))),
		}[stageOf(r)]
	})
	home := tempDir(t)
	p.write(t, home)
	must(t, os.MkdirAll(filepath.Join(home, ".knack"), 0o700))
	config := fmt.Sprintf("llm_agents: {split: {model: fake}}\nllm: {base_url: %q, model: fake}\nembedding: {base_url: %[1]q, model: fake}\n", model.URL)
	must(t, os.WriteFile(filepath.Join(home, ".knack", "config.yaml"), []byte(config), 0o600))
	team := pairAt(t, home)
	for _, req := range []client.LearnRequest{{NoModel: true}, {Spend: true}} {
		_, err := team.member.Learn(t.Context(), req, nil)
		must(t, err)
	}
	_, err := team.member.Search().SearchTrajectories(t.Context(), client.SearchRequest{Query: "rates"})
	must(t, err)
	bundle, err := team.member.Transfer().Export(t.Context(), client.ExportRequest{History: true})
	must(t, err)
	team.sync(t)
	learnPaths(t, team.hub)
	backup := tempDir(t)
	_, err = team.member.Maintenance().Backup(t.Context(), client.BackupRequest{Path: filepath.Join(backup, "backup.tar.zst")})
	must(t, err)
	var requests strings.Builder
	for _, r := range model.Requests() {
		requests.WriteString(r.Body)
	}

	for _, dir := range []string{filepath.Join(home, ".knack"), team.hubHome} {
		found := leaktest.Dir(t, dir, slices.Collect(maps.Keys(p.markers))...)
		for word, where := range p.markers {
			if found[word] == nil {
				t.Errorf("%s lacks the marker %s", dir, where)
			}
		}
	}
	// Half of a secret is a leak too.
	halves := func(planted ...map[string]string) map[string]string {
		all := map[string]string{}
		for _, secrets := range planted {
			for secret, where := range secrets {
				all[secret[:12]], all[secret[len(secret)-12:]] = where, where
			}
		}
		return all
	}
	stored, leaving := halves(p.named), halves(p.named, p.unnamed)
	inDir := func(dir ...string) func(...string) leaktest.Found {
		return func(texts ...string) leaktest.Found { return leaktest.Dir(t, filepath.Join(dir...), texts...) }
	}
	inBytes := func(data []byte) func(...string) leaktest.Found {
		return func(texts ...string) leaktest.Found { return leaktest.Bytes(t, "", data, texts...) }
	}
	for _, place := range []struct {
		name    string
		search  func(...string) leaktest.Found
		secrets map[string]string
		// marked are parts of the names of places where the marker must be.
		marked []string
	}{
		{"the home", inDir(home, ".knack"), stored, []string{"store/", "zstd", ".git/objects/", "hints"}},
		{"a backup", inDir(backup), stored, []string{"zstd > zstd", "zstd > zlib"}},
		{"a skill", inBytes([]byte((&modelled{T: t, hub: team.member}).live())), leaving, []string{""}},
		{"a bundle", inBytes(bundle.Archive), leaving, []string{""}},
		{"a model's requests", inBytes([]byte(requests.String())), leaving, []string{""}},
		{"the hub", inDir(team.hubHome), leaving, []string{"zstd", ".git/objects/"}},
	} {
		found := place.search(append(slices.Collect(maps.Keys(place.secrets)), marker)...)
		for _, part := range place.marked {
			if !slices.ContainsFunc(found[marker], func(at string) bool { return strings.Contains(at, part) }) {
				t.Errorf("%s: the marker is in %q, and in no %q", place.name, found[marker], part)
			}
		}
		delete(found, marker)
		leaks := map[string][]string{}
		for half, at := range found {
			leaks[place.secrets[half]] = at
		}
		for _, where := range slices.Sorted(maps.Keys(leaks)) {
			t.Errorf("%s has the secret of %s: %q", place.name, where, leaks[where])
		}
	}
}
