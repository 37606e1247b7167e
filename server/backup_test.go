package server_test

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
)

// sibling starts an empty server with another's key ring.
func sibling(t *testing.T, of *suite.Local) *suite.Local {
	l := withRing(t, of.Ring)
	require.NoError(t, l.Start())
	return l
}

func call(t *testing.T, u suite.User, method, endpoint, body string) string {
	t.Helper()
	text, err := u.Call(method, endpoint, body)
	require.NoError(t, err)
	return text
}

func TestABackupHoldsEverything(t *testing.T) {
	t.Parallel()
	source := suite.Standalone(t)
	suite.Fill(t, &source.Target)
	u := source.User(t, "first")
	revoked := source.Token(t, "first", "read")
	call(t, u, http.MethodPost, "tokens/revoke", `{"token":"`+revoked+`"}`)
	call(t, u, http.MethodPost, "tokens/adopt", `{"token":"adopted","app":"first","scopes":["read"]}`)
	call(t, u, http.MethodPost, "retention", `{"keep":"90y"}`)
	erased := u.Erase(contract.ErasureRequest{Selector: "c0{n=4}", Ref: "before", Block: true})
	file := u.Backup()
	require.NotContains(t, string(file), "first")

	target := sibling(t, source)
	v := target.User(t, "first")
	for range 2 {
		outcome := v.Restore(file)
		require.Zero(t, outcome.Erasures)
		suite.SameLines(t, suite.Export(t, &source.Target, "first", "second"), suite.Export(t, &target.Target, "first", "second"), "the export")
	}
	_, err := v.With(revoked).Try("find", "c0{}")
	suite.Refused(t, err, http.StatusForbidden, "revoked")
	require.NotEmpty(t, v.With("adopted").Find("c0{}"))
	require.Contains(t, call(t, v, http.MethodGet, "retention", ""), "90y")
	v.Write("1// c0{n=4} 1")
	require.Empty(t, v.Find("c0{n=4}"), "the block came along")
	require.True(t, v.Purged(erased).Restored)
	require.NoError(t, receipt.Verify(receipt.PublicKey(target.Ring), v.Chain(), []receipt.Receipt{erased}))
	v.Sound()
}

func TestARestoreAppliesLaterErasuresAgain(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t)
	u := l.User(t, "app")
	u.Write("1// a{user=early} 1")
	u.Erase(contract.ErasureRequest{Selector: "a{user=early}"})
	u.Write("2// a{user=early} 2\n1// a{user=ada} 1\n1// gone{user=ada} 1\n1// a{user=bob} 1\n=2// 2\n=3// 3\n1// a{user=cyd} 1\n1// a{user=dee} 1")
	lifted := u.Erase(contract.ErasureRequest{Selector: "a{user=lifted}", Block: true})
	call(t, u, http.MethodPost, "retention", `{"keep":"90y"}`)
	file := u.Backup()

	u.Delete("gone{}", gts.AllTime()) // so that the erasure never sees this series
	u.Delete("a{user=dee}", gts.AllTime())
	u.Erase(contract.ErasureRequest{Selector: "~.*{user=ada}"})
	u.Erase(contract.ErasureRequest{Selector: "a{user~c.d}"})
	u.Erase(contract.ErasureRequest{Selector: "a{user=bob}", Start: new(contract.Time(2))})
	u.Write("3// a{user=bob} 30")
	call(t, u, http.MethodDelete, "blocks/"+lifted.ID, "")
	call(t, u, http.MethodPost, "retention", `{"keep":"forever"}`)

	outcome := u.Restore(file)
	require.Equal(t, []int{3, 5}, []int{outcome.Erasures, int(outcome.ErasedPoints)})
	require.Equal(t, strings.Join([]string{
		"1// a{.app=app,user=bob} 1", "1// a{.app=app,user=dee} 1", "2// a{.app=app,user=early} 2", "3// a{.app=app,user=bob} 30",
		"a{.app=app,user=bob}{}", "a{.app=app,user=dee}{}", "a{.app=app,user=early}{}", "",
	}, "\n"), suite.Export(t, &l.Target, "app"))
	require.Equal(t, "[]\n[]\n", call(t, u, http.MethodGet, "blocks", "")+call(t, u, http.MethodGet, "retention", ""), "later decisions stand")
}

func TestAServerRefusesABadBackup(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t)
	u := l.User(t, "app")
	u.Write("1// c{} 1")
	file := u.Backup()
	for phrase, bad := range map[string][]byte{
		"not a Weft backup": []byte("1// c{} 1"), "cut short": file[:len(file)-1], "--keyring": suite.Standalone(t).User(t, "app").Backup(),
	} {
		_, err := u.Reader().RestoreWithoutLedger(t.Context(), bytes.NewReader(bad))
		suite.Refused(t, err, http.StatusBadRequest, phrase)
	}
	_, err := u.With(l.Token(t, "app", "read,write,delete")).Reader().Restore(t.Context(), bytes.NewReader(file))
	suite.Refused(t, err, http.StatusForbidden, "admin scope")
}
