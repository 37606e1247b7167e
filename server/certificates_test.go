package server_test

import (
	"crypto/tls"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/certs"
	"github.com/weftdb/weft/internal/dev/suite"
)

func TestEveryPortTakesUpARenewedCertificate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path, err := suite.Certificate(dir)
	require.NoError(t, err)
	l := suite.Standalone(t, "--tls-cert", path, "--tls-key", path)

	_, err = suite.Certificate(dir)
	require.NoError(t, err)
	renewed, err := certs.Client(path)
	require.NoError(t, err)
	requireRenewed := func() {
		for _, address := range []string{l.Address(), l.OpenTSDB[0]} {
			conn, err := tls.Dial("tcp", address, renewed)
			require.NoError(t, err)
			require.NoError(t, conn.Close())
		}
	}
	requireRenewed()

	require.NoError(t, os.WriteFile(path, []byte("half a file"), 0o600))
	requireRenewed()
	require.Equal(t, 1, strings.Count(l.Logs(), "the TLS files are ignored"))
}
