package certs_test

import (
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/certs"
	"github.com/weftdb/weft/internal/dev/suite"
)

// greeter listens with the certificate in a file, and greets the clients that show that same one.
func greeter(t *testing.T, path string) (address string) {
	pair, err := tls.LoadX509KeyPair(path, path)
	require.NoError(t, err)
	trusted, err := certs.Client(path)
	require.NoError(t, err)
	config := &tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: trusted.RootCAs, ClientAuth: tls.RequireAndVerifyClientCert}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = io.WriteString(conn, "hello") // the handshake may fail
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestAClientTakesUpRenewedAuthoritiesAndItsOwnCertificate(t *testing.T) {
	dir := t.TempDir()
	path, err := suite.Certificate(dir)
	require.NoError(t, err)
	source, err := certs.Open(certs.Files{CA: path, Cert: path, Key: path}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	dial := source.Dialer(new(net.Dialer))
	requireGreeting := func(address string) {
		greeting, err := suite.Text(dial(t.Context(), "tcp", address))
		require.NoError(t, err)
		require.Equal(t, "hello", greeting)
	}
	old := greeter(t, path)
	requireGreeting(old)

	_, err = suite.Certificate(dir)
	require.NoError(t, err)
	renewed := greeter(t, path)
	requireGreeting(renewed)
	_, err = dial(t.Context(), "tcp", old)
	require.ErrorAs(t, err, new(*tls.CertificateVerificationError))

	require.NoError(t, os.Remove(path))
	require.ErrorIs(t, source.Reload(), os.ErrNotExist)
	requireGreeting(renewed)
}
