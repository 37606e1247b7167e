package server_test

import (
	"encoding/hex"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
)

func TestKeysAndSwitchesOutlastARestart(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t)
	u := l.User(t, "app")
	// Random bytes, which no compression hides. A plain series gets some too, to show that the search would find them.
	random := rand.NewChaCha8([32]byte{})
	secret, plain := make([]byte, 200), make([]byte, 200)
	_, _ = random.Read(secret) // which never fails
	_, _ = random.Read(plain)
	literal := func(b []byte) string { return "'" + hex.EncodeToString(b) + "' HEX->" }
	u.Exec("{ 'telling-key' " + literal(secret) + " } $token KVSTORE")
	u.Exec("NEWENCODER 'c' RENAME 1 NaN NaN NaN " + literal(plain) + " ADDVALUE $token UPDATE")
	l.Manage(t, "'Back at noon.' UPDATEOFF")
	l.Restart()

	require.NotEmpty(t, l.FilesHolding(t, string(plain[50:82])))
	require.Empty(t, l.FilesHolding(t, string(secret[50:82]), "telling-key"))
	require.Equal(t, `[["`+hex.EncodeToString(secret)+`"]]`, u.Exec("{ 'token' $token 'keys' [ 'telling-key' ] 'vformat' 'hex' } KVLOAD VALUELIST"))
	suite.Refused(t, u.Writer().Update(t.Context(), strings.NewReader("2// c{} 2")), http.StatusForbidden, "Back at noon.")
	l.Manage(t, "UPDATEON")
	l.Restart()
	u.Write("2// c{} 2")
}
