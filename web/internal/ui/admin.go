package ui

import (
	"strings"

	"github.com/knack/knack/sdk/client"
)

type adminPage struct {
	Team   client.Team
	Tokens []client.Token
	Audit  client.AuditPage
	// Made is the token that this request made, and Refusal why it made none.
	Made    *client.NewToken
	Refusal *failure
	// Refused is what the form held then.
	Refused client.TokenRequest
}

func admin(v *visit) error { return v.renderAdmin(adminPage{}) }

func (v *visit) renderAdmin(p adminPage) (err error) {
	if p.Team, err = v.hub.Team(v.ctx); err != nil {
		return err
	}
	if p.Tokens, err = v.hub.Tokens(v.ctx); err != nil {
		return err
	}
	if p.Audit, err = v.hub.Audit(v.ctx, client.AuditRequest{Before: max(v.QueryInt("before"), 0), Limit: 25}); err != nil {
		return err
	}
	return v.render("admin", "Admin", p)
}

// createToken answers with the page itself, so that the secret is kept nowhere.
func createToken(v *visit) error {
	req := client.TokenRequest{Name: strings.TrimSpace(v.FormValue("name")), Role: client.TokenRole(v.FormValue("role")), Tenant: strings.TrimSpace(v.FormValue("tenant"))}
	token, err := v.hub.CreateToken(v.ctx, req)
	if err != nil {
		refusal := failureOf(err)
		v.Status(refusal.Status)
		return v.renderAdmin(adminPage{Refusal: refusal, Refused: req})
	}
	return v.renderAdmin(adminPage{Made: &token})
}

func revokeToken(v *visit) error {
	token, err := v.hub.WithTenant(v.FormValue("tenant")).RevokeToken(v.ctx, v.FormValue("name"))
	if err != nil {
		return err
	}
	return v.done("/admin", "Revoked `"+token.Name+"`.", client.Outcome{})
}

func setApproval(v *visit) error {
	team, err := v.hub.SetTeam(v.ctx, client.TeamSettings{Approval: new(v.FormValue("approval") == "on")})
	if err != nil {
		return err
	}
	if team.Approval {
		return v.done("/admin", "New and rewritten skills now wait for an admin.", client.Outcome{})
	}
	return v.done("/admin", "Only risky skills now wait for an admin.", client.Outcome{})
}
