package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
)

// Build compiles the weft command to path.
func Build(ctx context.Context, path string, flags ...string) error {
	args := slices.Concat([]string{"build", "-o", path}, flags, []string{"github.com/weftdb/weft/cmd/weft"})
	if out, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build weft: %w\n%s", err, out)
	}
	return nil
}

// Weft is a deployment whose servers are local processes.
type Weft struct {
	Binary, Dir string
	Daemons     []*Daemon

	ports []int
}

// FreePort returns one that it has not returned before: those of servers that are not running look free too.
func (w *Weft) FreePort() int {
	for {
		if port := FreePorts(1); !slices.Contains(w.ports, port) {
			w.ports = append(w.ports, port)
			return port
		}
	}
}

// Daemon is one server.
type Daemon struct {
	Process
	Role, URL string
	command   []string
}

// Run runs a weft command on the deployment's directory, and returns its standard output.
func (w *Weft) Run(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, w.Binary, slices.Concat(args, []string{"--dir", w.Dir})...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("weft %s: %w: %s", args[0], err, stderr.Bytes())
	}
	return strings.TrimSpace(string(out)), err
}

// Add adds a server that is not started yet. Its log is beside the directory.
func (w *Weft) Add(role string, port int, flags ...string) *Daemon {
	address := fmt.Sprint("127.0.0.1:", port)
	d := &Daemon{Role: role, URL: "http://" + address, command: append([]string{w.Binary, role, "--dir", w.Dir, "--listen", address}, flags...)}
	d.Log = filepath.Join(filepath.Dir(w.Dir), fmt.Sprintf("%s-%d.log", role, port))
	w.Daemons = append(w.Daemons, d)
	return d
}

// Roles returns the four roles of a cluster.
func Roles() []string {
	return []string{service.RoleEgress, service.RoleIngress, service.RoleDirectory, service.RoleStore}
}

// Of returns the servers that have one of those roles.
func (w *Weft) Of(roles ...string) []*Daemon {
	return slices.DeleteFunc(slices.Clone(w.Daemons), func(d *Daemon) bool { return !slices.Contains(roles, d.Role) })
}

// Start starts the server and does not wait for it.
func (d *Daemon) Start() error { return d.Launch(d.command[0], d.command[1:]...) }

// SetBinary has the server's later runs use another weft command.
func (d *Daemon) SetBinary(path string) { d.command[0] = path }

// Ready returns once this run has been ready.
func (d *Daemon) Ready(ctx context.Context) error { return d.Await(ctx, "msg=ready") }

// Start starts the servers that are not running, and returns once they are ready.
func (w *Weft) Start(ctx context.Context) (err error) {
	for _, d := range w.Daemons {
		if !d.Running() {
			err = errors.Join(err, d.Start())
		}
	}
	for i := 0; i < len(w.Daemons) && err == nil; i++ {
		err = w.Daemons[i].Ready(ctx)
	}
	return err
}

// Settle returns once weft status, asked of the first server, finds no problem.
func (w *Weft) Settle(ctx context.Context, adminToken string) error {
	for deadline := time.Now().Add(startTime); ; {
		_, err := w.Run(ctx, "status", "--url", w.Daemons[0].URL, "--token", adminToken)
		if err == nil || time.Now().After(deadline) || !wait.Sleep(ctx, 200*time.Millisecond) {
			return err
		}
	}
}

// Stop stops every server with SIGTERM.
func (w *Weft) Stop() {
	var stopping sync.WaitGroup
	for _, d := range w.Daemons {
		stopping.Go(d.Stop)
	}
	stopping.Wait()
}
