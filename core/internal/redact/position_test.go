package redact

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// In these cases, GEN is a short generated password.
var positionCases = []string{
	"CACHE_PW=«GEN» make", "./gradlew -PsigningPw=«GEN»", "DBPASS=«letmein»", "keytool -keypass «GEN»", "requirepass «GEN»", "MAPS_KEY=«GEN»",
	"ENV SMTP_PASSWORD «letmein»\n", "yarn config set npmAuthToken «RAND»", "aws configure set aws_session_token «RAND»", "setx API_TOKEN «GEN»",
	"gh secret set NPM_TOKEN -b '«GEN»'", `os.environ.get("SMTP_PASSWORD", "«letmein»")`, `process.env.API_KEY || "«GEN»"`,
	`{"name": "SMTP_PASSWORD", "value": "«letmein»"}`, `<add key="ApiKey" value="«GEN»"/>`, "<apiKey>«GEN»</apiKey>",
	`password: str = "«letmein»"`, "${SMTP_PASSWORD:-«letmein»}", "smtp:\n  password: «purple monkey dishwasher»\n",
	"ALTER ROLE r PASSWORD '«letmein»';", "ALTER USER u IDENTIFIED WITH caching_sha2 BY '«letmein»';",
	"anytool -p «GEN»", "7z x -p«GEN» a.7z", "mongorestore -u me -p «winter24»", "sqlcmd -P «letmein»", "curl -fsSLu me:«letmein» x",
	"curl --cookie '«a=b1; c=d»' x", "echo «letmein» | sudo -S ls", `printf '%s' "«a b»" | helm registry login --password-stdin`,
	"gh auth login --with-token <<< «GEN»", "me:«letmein»@unix(/run/db)/app", "db:5432:*:me:«letmein»\n", "*:*:*:me:«letmein»", "bot1234567:«AARAND»/x",
	"data:\n  URL: «YWJj»\n  b.txt: |\n    «one»\nkind: Secret\nmetadata:\n  name: app\n---\nkind: ConfigMap\ndata:\n  a: b\n",
	"{\n  \"data\": {\n    \"URL\": \"«YWJj»\"\n  },\n  \"kind\": \"Secret\"\n}",
	"The password for the staging box is «Winter2031!», thanks", "sign in with password «GEN».", "our API key is `«RAND»`",
	"Use «GEN» as the admin password.", `{"text":"use «GEN» as the password"}`, "«winter24» is my password", `the password is "«letmein»"`, "here is the token for CI: «RAND»",
}

func TestTextMasksByPosition(t *testing.T) {
	var r Redactor
	for _, marked := range positionCases {
		input, want := expand(strings.ReplaceAll(marked, "GEN", random(11, 12)))
		if got := r.Text(input); got != want {
			t.Errorf("Text(%q)\n got %q\nwant %q", input, got, want)
		}
		for cut := range len(input) { // a text may start or end anywhere
			for _, part := range []string{input[:cut], input[cut:]} {
				if once := r.Text(part); r.Text(once) != once {
					t.Errorf("Text(%q) = %q, which changes again", part, once)
				}
				Opaque(part)
			}
		}
	}
}

var harmless = []string{
	"LEDGER_LOCALE=C.UTF-8 make test", "git show 3f786850e387550fdab836ed7e6dc881de23001b 3f78685", "cat /tmp/tmp.Xk3Zq9Lw2P/out src/Xk3Zq9Lw2P.ts",
	"go test -run TestE2EOAuth2Login ./...", "cargo test -p i18n2 --target x86_64-unknown-linux-gnu", "mkdir -p build2024", "psql -U me -p 5433",
	"docker run -u me -p 8080:80 app", "the password is hashed with argon2id", "the token is in commit 3f786850e387550fdab836ed7e6dc881de23001b",
	"set API_TOKEN before you start", "set DB_PASSWORD first, then run", `["DB_PASSWORD", "DB_USER"]`, `fields("password", "email")`,
	"password: must be eight letters", `echo "$PW" | sudo -S ls`, "curl -b jar.txt x", "127.0.0.1:5432:5432", "each row is identified by 'name'",
	"--- PASS: TestFetchPackV1DrainsSecondNAK (0.00s)", "panic at 0xc00003d4e0",
	"v1.2.3-rc.1 at 2031-04-05T06:07:08Z", "550e8400-e29b-41d4-a716-446655440000", "https://example.com/a/pull/12#issuecomment-99",
}

func TestHarmlessValuesStay(t *testing.T) {
	for _, s := range harmless {
		if got := Opaque(new(Redactor).Text(s)); got != s {
			t.Errorf("%q became %q", s, got)
		}
	}
}

func TestOpaqueMasksGeneratedValuesUnderAnyName(t *testing.T) {
	const tries = 1000
	for length, mostMissed := range map[int]int{12: 80, 20: 20, 32: 10} {
		missed := 0
		for seed := range uint64(tries) {
			if Opaque("ZED="+random(seed, length)+" make") != "ZED="+Mask+" make" {
				missed++
			}
		}
		if missed > mostMissed {
			t.Errorf("missed %d of %d values of length %d", missed, tries, length)
		}
	}
}

func TestAnswer(t *testing.T) {
	hash := strings.Repeat("3f78a", 8)
	for _, tt := range []struct{ command, output, want string }{
		{"echo $DEPLOY_TOKEN", hash + "\n", Mask + "\n"},
		{"vault kv get -field=password app", "winter24", Mask},
		{"git log -1 --format=%H token.go", hash, hash},
		{"cat REVISION", hash, hash},
		{"grep -l token *", "oauth2_client.go\n", "oauth2_client.go\n"},
	} {
		if got := Answer(tt.command, tt.output); got != tt.want {
			t.Errorf("Answer(%q, %q) = %q, want %q", tt.command, tt.output, got, tt.want)
		}
	}
}

func TestSplicedCasesSettle(t *testing.T) {
	cases := slices.Concat(positionCases, secretCases, harmless, labelledForms)
	rng := rand.New(rand.NewPCG(1, 2))
	var r Redactor
	for range 30_000 {
		var b strings.Builder
		for range 3 {
			piece, _ := expand(strings.NewReplacer("GEN", "w4Rk8Zp2", "§", "Summer12!x").Replace(cases[rng.IntN(len(cases))]))
			from := rng.IntN(len(piece))
			b.WriteString(piece[from : from+1+rng.IntN(len(piece)-from)])
		}
		s := b.String()
		if once := r.Text(s); r.Text(once) != once {
			t.Fatalf("Text(%q) = %q, which changes again", s, once)
		}
		if once := Opaque(s); strings.Count(once, Mask) == 0 && once != s {
			t.Fatalf("Opaque(%q) = %q", s, once)
		}
	}
}
