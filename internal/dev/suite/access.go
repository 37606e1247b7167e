package suite

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/lifecycle/admin"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Isolation checks that apps, scopes and a token's labels keep callers apart.
func Isolation(t *testing.T, d *Target) {
	north, south := d.User(t, "north"), d.User(t, "south")
	north.Write("1// temp{site=a} 1\n1// temp{site=b} 2\n1// secret{} 3")
	south.Write("1// temp{site=a,.app=north} 10")
	const theirs = "1// temp{.app=south,site=a} 10\n"
	for _, selector := range []string{"~.*{}", "~.*{.app=north}", "~.*{.app~.*}"} {
		require.Equal(t, theirs, south.Fetch(selector))
		require.Equal(t, "temp{.app=south,site=a}\n", south.Find(selector))
	}
	south.Meta("secret{}{site=a}")
	require.Equal(t, "temp{.app=south,site=a}{}\r\n", south.Delete("~.*{.app=north}", gts.AllTime()))
	require.Equal(t, "1// temp{.app=north,site=a} 1\n", north.Fetch("temp{site=a}"))
	require.Equal(t, "secret{.app=north}{}\n", north.Find("secret{}", "showattr", "true"))

	for scope, allowed := range map[string]string{"read": "fetch find", "write": "update meta", "delete": "delete", "admin": "status compact"} {
		u := north.With(d.Token(t, "north", scope))
		for _, endpoint := range strings.Fields("fetch find update meta delete status compact") {
			method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[endpoint == "status"]
			query := map[string]string{"delete": "?selector=none{}&deleteall", "fetch": "?selector=none{}&end=now&count=1", "find": "?selector=none{}"}
			_, err := Text(u.Reader().Do(t.Context(), method, "/api/v0/"+endpoint+query[endpoint], "", nil))
			if strings.Contains(allowed, endpoint) {
				require.NoError(t, err, "%s with scope %s", endpoint, scope)
			} else {
				Refused(t, err, http.StatusForbidden, "Invalid token")
			}
		}
	}

	siteA := north.With(d.Token(t, "north", "read,write,delete", "site", "a"))
	north.Meta("secret{}{site=a}") // an attribute must not pass for the token's label
	siteA.Write("2// temp{site=b} 4")
	siteA.Meta("temp{site=b}{unit=C}")
	require.Equal(t, "2// temp{.app=north,site=a}{unit=C} 4\n=1// 1\n", siteA.Fetch("~.*{}", "showattr", "true"))
	require.Empty(t, siteA.Find("~.*{site=b}"))
	siteA.Delete("~.*{}", gts.AllTime())
	require.Equal(t, "1// temp{.app=north,site=b}{} 2\n", north.Fetch("temp{}", "showattr", "true"))
	require.NotEmpty(t, north.Fetch("secret{}"))
}

// Tokens checks that bad tokens are refused, and that revoking and adopting hold everywhere and after a restart.
func Tokens(t *testing.T, d *Target) {
	u := d.User(t, "tokens")
	everywhere := func(token, phrase string) {
		t.Helper()
		for _, address := range d.Writers {
			err := (&client.Client{URL: address, Token: token}).Update(t.Context(), strings.NewReader("1// c{} 1"))
			if phrase == "" {
				require.NoError(t, err)
			} else {
				Refused(t, err, http.StatusForbidden, phrase)
			}
		}
	}
	call := func(as User, verb string, request any) error {
		return as.Reader().JSON(t.Context(), "tokens/"+verb, request, new(any))
	}
	expired := auth.Grant{ID: "x", App: "tokens", Scopes: auth.Scopes(), Expires: time.Now().Add(-time.Second)}
	good := d.Token(t, "tokens", "read,write")
	everywhere(good, "")
	everywhere("", "Write token missing")
	everywhere(good[:20]+map[bool]string{true: "B", false: "A"}[good[20] == 'A']+good[21:], "Invalid token")
	everywhere(expired.Token(d.Ring), "Token Expired")
	everywhere((&Target{Ring: keys.NewRing()}).Token(t, "tokens", "write"), "Invalid token")

	Refused(t, call(u.With(good), "revoke", admin.TokenRequest{Token: u.Token}), http.StatusForbidden, "admin scope")
	require.NoError(t, call(u, "revoke", admin.TokenRequest{Token: good}))
	kept, dropped := "kept-"+rand.Text(), "dropped-"+rand.Text()
	everywhere(kept, "Invalid token")
	adminOnly := u.With(d.Token(t, "ops", "admin"))
	for _, text := range []string{kept, dropped} {
		require.NoError(t, call(adminOnly, "adopt", admin.AdoptRequest{Token: text, App: "tokens", Scopes: []auth.Scope{auth.Write}}))
		everywhere(text, "")
	}
	require.NoError(t, call(adminOnly, "revoke", admin.TokenRequest{Token: dropped}))
	Refused(t, call(adminOnly, "adopt", admin.AdoptRequest{Token: "x", App: "tokens", Scopes: []auth.Scope{auth.Read}}), http.StatusForbidden, "grants no data")
	Refused(t, call(u, "adopt", admin.AdoptRequest{Token: "x", App: "other", Scopes: []auth.Scope{auth.Delete}}), http.StatusForbidden, "grants no data")
	Refused(t, call(adminOnly, "adopt", admin.AdoptRequest{Token: "x", Like: good}), http.StatusBadRequest, "in force")

	for restarted := range 2 {
		everywhere(good, "Token revoked")
		everywhere(dropped, "Token revoked")
		everywhere(kept, "")
		_, err := u.With(good).Try("find", "c{}")
		Refused(t, err, http.StatusForbidden, "Token revoked")
		if restarted == 0 {
			d.Restart()
		}
	}
	require.Empty(t, d.FilesHolding(t, kept, good, u.Token))
}

// Secrecy checks that no name reaches a file, a log or the metrics in clear, whether a request is served or refused.
func Secrecy(t *testing.T, d *Target) {
	secret := func() string { return "s" + rand.Text() }
	app, class, key, value, attribute, marker := secret(), secret(), secret(), secret(), secret(), secret()
	series := fmt.Sprintf("%s{%s=%s}", class, key, value)
	names := []string{app, class, key, value, attribute}
	u := d.User(t, app)
	u.Write(fmt.Sprintf("1// %s{a=%s} '%s'\n2// %[1]s 2", series, attribute, marker))
	require.Contains(t, u.Fetch(series), marker)
	Refused(t, u.Writer().Update(t.Context(), strings.NewReader("1// "+series+" bad")), http.StatusBadRequest, class)
	_, err := u.Try("fetch", "~("+series)
	Refused(t, err, http.StatusBadRequest, class)
	require.Empty(t, d.FilesHolding(t, append(names, marker)...), "records in the log are encrypted whole")

	u.Delete(series, gts.Span{First: 2, Last: 2})
	u.Compact()
	require.Empty(t, d.FilesHolding(t, names...))
	require.NotEmpty(t, d.FilesHolding(t, marker), "the search must be able to find what is stored in clear, as values are")
	for _, address := range d.Servers {
		page, err := Get(t.Context(), address, "/metrics")
		require.NoError(t, err)
		for _, name := range names {
			require.NotContains(t, page, name)
		}
	}
}

// FilesHolding returns the deployment's files that hold any of those texts.
func (d *Target) FilesHolding(tb testing.TB, texts ...string) (found []string) {
	for _, root := range d.Files {
		require.NoError(tb, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			var data []byte
			if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(path, "index") { // Kafka's are large and sparse, and hold only offsets
				data, err = os.ReadFile(path)
			}
			for _, text := range texts {
				if bytes.Contains(data, []byte(text)) {
					found = append(found, path)
				}
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}))
	}
	return found
}
