package redact

import "strings"

// vendors lists the tokens that can be told by their prefix.
var vendors = []struct {
	prefixes string
	body     *charset
	least    int
	// common marks a prefix that also occurs in ordinary words and names.
	common bool
}{
	{"ghp_ gho_ ghu_ ghs_ ghr_", identifier, 20, false},
	{"github_pat_", identifier, 30, false},
	{"glpat- gldt- glrt- glptt- glcbt- glsa_", dottedSlug, 20, false},
	{"sk-ant-api sk-ant-oat sk-ant-ort sk-ant-admin sk-or-v1-", slug, 16, false},
	{"sk-", slug, 20, true},
	{"sk_live_ sk_test_ rk_live_ rk_test_ whsec_", alnum, 16, false},
	{"xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-1-", slug, 16, false},
	{"AKIA ASIA ABIA ACCA", upperDigit, 16, false},
	{"knack_", upperDigit, 26, false},
	{"AIza GOCSPX-", slug, 28, false},
	{"ya29. 1//0", dottedSlug, 40, false},
	{"npm_ hf_ gsk_ r8_ xai- pplx- sk_ sbp_ phx_ tvly- nvapi-", alnum, 30, true},
	{"dapi", hexID, 32, true},
	{"pypi-AgE dckr_pat_ dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ lin_api_ ntn_ rubygems_ sntryu_ tskey-", slug, 24, false},
	{"sntrys_ glc_eyJ ATATT3 PMAK- AGE-SECRET-KEY-1 dp.pt. dp.st. .atlasv1.", opaque, 30, false},
	{"SG. hvs. hvb.", dottedSlug, 60, true},
	{"eyJhbGciOi", dottedSlug, 30, false},
	{"eyJhdXRocyI ewoJImF1dGhz", base64, 20, false}, // Docker's logins, in base64
	{"hooks.slack.com/services/ discord.com/api/webhooks/", opaque, 30, false},
}

func vendorRules() []literal[rule] {
	var literals []literal[rule]
	for _, v := range vendors {
		for prefix := range strings.FieldsSeq(v.prefixes) {
			literals = append(literals, literal[rule]{text: prefix, value: func(s string, at int) span {
				from := at + len(prefix)
				body := s[from:v.body.skip(upTo(s, from+glance), from)]
				if len(body) < v.least || v.common && (!startsWord(s, at) || isWords(body)) {
					return span{}
				}
				return span{at, trimStop(s, v.body.skip(s, from))}
			}})
		}
	}
	return literals
}

// isWords reports whether s reads like a name made of words, not like a key.
func isWords(s string) bool {
	for part := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		if len(part) >= 16 || len(part) >= 6 && digit.any(part) && upper.any(part) {
			return false
		}
	}
	return true
}

// trimStop moves end back over a full stop.
func trimStop(s string, end int) int {
	if byteAt(s, end-1) == '.' {
		return end - 1
	}
	return end
}

// webToken finds a JWT from the dot that comes before its payload.
func webToken(s string, dot int) span {
	from := slug.skipBack(s, dot, 0)
	header := strings.Index(s[from:dot], "eyJ")
	if header < 0 {
		return span{}
	}
	return span{from + header, trimStop(s, dottedSlug.skip(s, dot))}
}

func bearerToken(s string, at int) span {
	from := at + len("bearer ")
	if !isRandom(s[from:opaque.skip(upTo(s, from+glance), from)]) {
		return span{}
	}
	return span{from, trimStop(s, opaque.skip(s, from))}
}

// botToken finds the secret half of a Telegram bot's token, from the colon after the bot's number.
func botToken(s string, colon int) span {
	secret := span{colon + 1, slug.skip(upTo(s, colon+glance), colon+1)}
	if colon-digit.skipBack(s, colon, colon-16) < 6 || secret.len() < 30 {
		return span{}
	}
	return secret
}
