package redact

import (
	"strings"
	"testing"
)

// In each form, § stands for a secret.
var labelledForms = []string{
	// Decoration between a name and its value.
	"**Password:** §", "**API key**: §", "| password | § |", "`token`: `§`", "\x1b[32mpassword\x1b[0m: \x1b[1m§\x1b[0m",
	"{\n  \x1b[1;34m\"password\"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m\"§\"\x1b[0m", "| user | password |\n|---|---|\n| bob | § |\n| eve | `§` |",
	"- __Secret__: *§*", "<b>Password:</b> <code>§</code>", "<td>API token</td><td>§</td>", "│ token │ § │", "Password (staging): §",
	`\u001b[1mapi_key\u001b[0m = §`, "\x1b[01;31m\x1b[KDB_PASSWORD\x1b[m\x1b[K=§", "> **Client secret** → `§`", "token\t§", "_Password_: §",
	// Containers, and values on other lines.
	`passwords = ["§", "§"]`, "secrets:\n  db: §\n  mail:\n    main: '§'\nport: 1", "password:\n  §", "token: >-\n  §\n", `password = """§"""`,
	"secret = '''\n§\n'''", "api_keys:\n  - §\n  - §\n", "tokens:\n- §\n", `{"secrets": {"db": "§", "name": "Winter2031"}}`, "TOKENS=(\"§\" \"§\")",
	"\"passwords\": [\n  \"§\",\n  \"§\"\n]", `secrets:\n  db: §\n`, "  3→password:\n  4→  §", "credentials: {bob: §}", "password: |+\n  §\n", "password:\r\n  §\r\n",
	// Prose.
	"the api key is §", "The API key is §.", "my token is §", "Here is the token:\n§", "Here is my API key § please use it",
	"Use this secret:\n\n```\n§\n```", "The token for staging:\n§", "§ is my token", "I set the client secret to §, try again", "my access token was `§`",
	// The argument after a name, and the operand of a command.
	"git config github.token §", "openssl pkcs12 -export -passout pass:§", "openssl rsa -passin 'pass:§' -in k", "requirepass §", "masterauth §",
	"vault login §", "vault login -no-print § && make", "htpasswd -b f bob §", "htpasswd -nbB bob §", "vault operator unseal §", "redis-cli AUTH bob §",
	"rabbitmqctl add_user bob §", "ngrok config add-authtoken §", "net user bob § /add", `ConvertTo-SecureString "§" -AsPlainText`, "bw unlock §",
	// More of each kind.
	"### Password\n§", "1. **DB password** - §", "*Token*: §", "<dt>Password</dt>\n<dd>§</dd>", "Password ....... §",
	"[password] §", "password => §", "Passphrase: \"§\"", "**Admin password** is §", "The **token** is `§`",
	"user,password\nbob,§", "[secrets]\ndb = \"§\"", "passwords := []string{\"§\"}", "password: !secret §", "password: &pw §",
	"password = <<EOF\n§\nEOF", "PASSWORD=\\\n§", "<password>\n  §\n</password>", "<password><![CDATA[§]]></password>", "\"password\":\n  \"§\"",
	"password = (\n  \"§\"\n)", "my password is:\n\n§", "the secret's §", "new token -> §", "here's the key: §",
	"the token you need is §", "try token § instead", "npm config set _authToken §", "doctl auth init -t §", "fly auth token §",
	"vault login token=§", "snyk auth §", "cargo login §", "wandb login --relogin §", "mysqladmin -u root password §",
	"consul acl set-agent-token agent §", "bind_password §", "auth_pass §", "smbclient -U bob%§ //h/s", "tokens = {\n 'ci': '§',\n}",
}

func TestLabelledSecretsOfEachShape(t *testing.T) {
	var r Redactor
	for _, form := range labelledForms {
		for _, secret := range []string{"Summer1234!x", random(5, 24), strings.Repeat("3f78a", 8), "550e8400-e29b-41d4-a716-446655440000"} {
			input := strings.ReplaceAll(form, "§", secret)
			if got := r.Text(input); strings.Contains(got, secret[:6]) || strings.Contains(got, secret[len(secret)-6:]) ||
				strings.Count(got, Mask) < strings.Count(form, "§") {
				t.Errorf("Text(%q) = %q", input, got)
			}
			for cut := range len(input) {
				for _, part := range []string{input[:cut], input[cut:]} {
					if once := r.Text(part); r.Text(once) != once {
						t.Errorf("Text(%q) = %q, which changes again", part, once)
					}
				}
			}
		}
	}
}

func TestLabelsWithoutSecrets(t *testing.T) {
	for _, s := range []string{
		"privateKey: Uint8Array;", "privateKey: ed25519Seed,", "let private_key = vec![0u8; 32];", "GH_TOKEN=ghp_xxxx", "**Password:** required",
		"secrets:\n  - name: db-creds2\n    file: ./db.txt", `tokens = ["ident", "utf8"]`, "| token | string |", "docker login registry1.example.com",
		"az login --tenant 550e8400-e29b-41d4-a716-446655440000", "\x1b[32mPASS\x1b[0m: TestLogin2", "openssl rsa -passin pass:$PW",
	} {
		if got := new(Redactor).Text(s); got != s {
			t.Errorf("Text(%q) = %q", s, got)
		}
	}
}

func TestOperandLeavesOnlyIfKnownToBeHarmless(t *testing.T) {
	for form, stays := range map[string]bool{
		"unlocker §": false, "Run `deploy --with '§'` first.": false, "ZED=§ make": false, "git pull && ./enrol §": false, "enrol --secret-id §": false,
		"git cherry-pick §": true, "deploy --commit §": true, "It was fixed in §.": true, `{"run": "§"}`: true, "§ refs/heads/main": true, "cat runs/§/log": true,
	} {
		for _, value := range []string{strings.Repeat("3f78a", 8), "550e8400-e29b-41d4-a716-446655440000"} {
			if s := strings.ReplaceAll(form, "§", value); (Opaque(s) == s) != stays {
				t.Errorf("Opaque(%q) = %q", s, Opaque(s))
			}
		}
	}
}
