package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// secretPrefix lets package redact recognise tokens. An agent may print one into its log, which any reader can then see.
const secretPrefix = "knack_"

var tokenName = regexp.MustCompile(`^[A-Za-z0-9][\w.@-]{0,63}$`)

// keyring holds the tokens of all tenants. They are kept in the default tenant's store.
type keyring struct {
	store *store.Store
	// mirror holds the tokens in memory, so that a request need not read the store.
	mirror *store.Mirror[store.Token]
	// mu guards byDigest, which has the mirror's tokens as of moment.
	mu       sync.Mutex
	byDigest map[string]client.Token
	moment   store.Moment
}

// tokenKey returns a token's key in the store. Each tenant has its own token names, except that the default tenant and the
// team's tenant share theirs.
func tokenKey(tenant, name string) string {
	if tenant == client.DefaultTenant || tenant == client.TeamTenant {
		return name
	}
	return tenant + "/" + name
}

func (k *keyring) tokens() (map[string]client.Token, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	all, moment, err := k.mirror.All()
	if err != nil {
		return nil, err
	}
	if moment != k.moment {
		k.byDigest, k.moment = make(map[string]client.Token, len(all)), moment
		for key, token := range all {
			k.byDigest[string(token.Digest)] = describeToken(path.Base(key), token)
		}
	}
	return k.byDigest, nil
}

// CreateToken makes a token for the HTTP API. Only a hash of its secret is stored. The default tenant can make tokens for any
// tenant, and a new tenant is created along with its first token. Any other tenant can make tokens only for itself.
func (svc *Service) CreateToken(ctx context.Context, req client.TokenRequest) (none client.NewToken, _ error) {
	role, tenant := cmp.Or(req.Role, client.Member), cmp.Or(req.Tenant, svc.home.TenantName())
	switch {
	case !tokenName.MatchString(req.Name):
		return none, fault.Invalid("%q cannot name a token\nhint: start with a letter or a digit, and use up to 64 of those and . _ @ -", req.Name)
	case role != client.Admin && role != client.Member && role != client.Reader && role != client.Monitor:
		return none, fault.Invalid("there is no role %q\nhint: the roles are admin, member, reader and monitor", role)
	case !req.Expires.IsZero() && !req.Expires.After(time.Now()):
		return none, fault.Invalid("the token would have expired already\nhint: give a time that is still to come")
	}
	if err := svc.tenants.Ensure(ctx, tenant); err != nil {
		return none, err
	}
	secret := secretPrefix + rand.Text()
	digest := sha256.Sum256([]byte(secret)) // it is random, so a slow hash would add nothing
	token := store.Token{Digest: digest[:], Role: string(role), Tenant: tenant, Created: time.Now().UTC().Truncate(time.Second), Expires: req.Expires.UTC()}
	described, err := svc.withServingTenant(describeToken(req.Name, token))
	if err != nil {
		return none, err
	}
	if added, err := svc.keyring.store.AddToken(tokenKey(tenant, req.Name), token); err != nil {
		return none, err
	} else if !added {
		return none, fault.Invalid("there is already a token named %s\nhint: choose another name, or revoke that one", req.Name)
	}
	return client.NewToken{Token: described, Secret: secret}, nil
}

// Tokens lists a tenant's tokens by name. The default tenant also sees those of the other tenants.
func (svc *Service) Tokens(context.Context) ([]client.Token, error) {
	all, err := svc.keyring.tokens()
	if err != nil {
		return nil, err
	}
	list := []client.Token{}
	for _, token := range all {
		if token, err = svc.withServingTenant(token); err != nil {
			return nil, err
		} else if !svc.home.IsTenant() || token.Tenant == svc.home.Tenant {
			list = append(list, token)
		}
	}
	slices.SortFunc(list, func(a, b client.Token) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Tenant, b.Tenant))
	})
	return list, nil
}

// RevokeToken deletes a token of this tenant. The default tenant can also revoke those of the team's tenant. The next request
// that uses the token is refused.
func (svc *Service) RevokeToken(ctx context.Context, name string) (client.Token, error) {
	token, err := svc.revoke(name)
	if err != nil {
		return token, err
	}
	return token, svc.tenants.Revoked(ctx, token)
}

func (svc *Service) revoke(name string) (client.Token, error) {
	k, key := svc.keyring, tokenKey(svc.home.TenantName(), name)
	token, known, err := k.store.Tokens().Get(key)
	if err != nil {
		return client.Token{}, err
	}
	described, err := svc.withServingTenant(describeToken(name, token))
	if err != nil {
		return client.Token{}, err
	}
	if ours := described.Tenant == svc.home.TenantName() || (!svc.home.IsTenant() && described.Tenant == client.TeamTenant); !known || !ours {
		return client.Token{}, fault.NotFound("there is no token %q in the tenant %s\nhint: `knack token list` shows the tokens, and --tenant names another tenant", name, svc.home.TenantName())
	}
	if err := k.store.Revoke(key, token); err != nil {
		return client.Token{}, err
	}
	return described, k.store.Sync()
}

// Authenticate returns the token that has the given secret. If it has expired, or is not among those that [Service.Tokens] lists, the error
// matches [fault.ErrNotFound].
func (svc *Service) Authenticate(ctx context.Context, secret string) (client.Token, error) {
	if err := svc.keyring.store.Refresh(ctx); err != nil { // another process may have revoked it
		return client.Token{}, err
	}
	all, err := svc.keyring.tokens()
	if err != nil {
		return client.Token{}, err
	}
	// The lookup need not take constant time: its timing could reveal only hashes, not secrets.
	digest := sha256.Sum256([]byte(secret))
	token, known := all[string(digest[:])]
	if token, err = svc.withServingTenant(token); err != nil {
		return client.Token{}, err
	}
	switch {
	case !known || (svc.home.IsTenant() && token.Tenant != svc.home.Tenant):
		return client.Token{}, fault.NotFound("the token is unknown, or has been revoked")
	case !token.Expires.IsZero() && !time.Now().Before(token.Expires):
		return client.Token{}, fault.NotFound("the token expired at %s", token.Expires.Format(time.RFC3339))
	}
	return token, nil
}

func describeToken(name string, t store.Token) client.Token {
	return client.Token{Name: name, Role: client.TokenRole(t.Role), Tenant: t.Tenant, Created: t.Created, Expires: t.Expires}
}
