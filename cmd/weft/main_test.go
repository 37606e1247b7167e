package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
)

// beWeft, in the environment, makes the test binary the command.
const beWeft = "TEST_BE_WEFT"

func TestMain(m *testing.M) {
	if os.Getenv(beWeft) != "" {
		main()
	}
	os.Exit(m.Run())
}

// child is a standalone server in a process of its own.
type child struct {
	*exec.Cmd
	t   *testing.T
	log *bufio.Scanner
}

// startChild returns once the server is ready. The process is killed when the test ends.
func startChild(t *testing.T, flags ...string) *child {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	args := []string{"standalone", "--listen=127.0.0.1:0", "--dir", filepath.Join(t.TempDir(), "data")}
	cmd := exec.CommandContext(ctx, os.Args[0], append(args, flags...)...)
	cmd.Env = append(os.Environ(), beWeft+"=1")
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())

	c := &child{Cmd: cmd, t: t, log: bufio.NewScanner(stderr)}
	c.readThrough("msg=ready")
	return c
}

// readThrough returns the log from where it was last read, up to and with the next line that has those words.
func (c *child) readThrough(words string) string {
	var read strings.Builder
	for c.log.Scan() {
		read.WriteString(c.log.Text() + "\n")
		if strings.Contains(c.log.Text(), words) {
			return read.String()
		}
	}
	require.FailNow(c.t, "the server ended without logging "+words, read.String())
	return ""
}

// stop drains the server, and returns the rest of its log.
func (c *child) stop() string {
	require.NoError(c.t, c.Process.Signal(syscall.SIGTERM))
	var rest strings.Builder
	for c.log.Scan() {
		rest.WriteString(c.log.Text() + "\n")
	}
	require.NoError(c.t, c.Wait())
	return rest.String()
}

func TestSIGHUPReloadsTheCertificate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path, err := suite.Certificate(dir)
	require.NoError(t, err)
	c := startChild(t, "--tls-cert", path, "--tls-key", path)

	require.NoError(t, os.WriteFile(path, []byte("half a file"), 0o600))
	require.NoError(t, c.Process.Signal(syscall.SIGHUP))
	require.Contains(t, c.readThrough("cannot reload"), "--tls-cert")

	_, err = suite.Certificate(dir)
	require.NoError(t, err)
	require.NoError(t, c.Process.Signal(syscall.SIGHUP))
	c.readThrough("the TLS files have changed")
	c.stop()
}

func TestSIGHUPDoesNotEndAServerWithoutTLS(t *testing.T) {
	t.Parallel()
	c := startChild(t)
	require.NoError(t, c.Process.Signal(syscall.SIGHUP))
	c.readThrough("reloaded")
	c.stop()
}
