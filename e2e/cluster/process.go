package cluster

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
)

const (
	startTime = 3 * time.Minute
	stopTime  = 45 * time.Second
)

// Process is a server that can be stopped and started again. It is for one goroutine.
type Process struct {
	// Log is the file that its output is appended to.
	Log string
	// Echo, if set, gets the output too.
	Echo io.Writer

	cmd    *exec.Cmd
	exited chan struct{}
	from   int64 // where this run's output starts
}

// Launch starts a program and does not wait for it.
func (p *Process) Launch(name string, args ...string) error {
	out, err := os.OpenFile(p.Log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	p.from, _ = out.Seek(0, io.SeekEnd)
	cmd, exited := exec.Command(name, args...), make(chan struct{})
	if cmd.Stdout = out; p.Echo != nil {
		cmd.Stdout = io.MultiWriter(out, p.Echo)
	}
	cmd.Stderr, cmd.SysProcAttr = cmd.Stdout, childAttributes()
	if err := cmd.Start(); err != nil {
		_ = out.Close()
		return err
	}
	p.cmd, p.exited = cmd, exited
	go func() {
		_, _ = cmd.Wait(), out.Close()
		close(exited)
	}()
	return nil
}

// Output returns what this run has printed.
func (p *Process) Output() []byte {
	text, _ := os.ReadFile(p.Log)
	return text[min(p.from, int64(len(text))):]
}

// Await returns once this run has printed one of some texts.
func (p *Process) Await(ctx context.Context, texts ...string) error {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	for {
		running := p.Running()
		out := p.Output()
		if slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(out, []byte(text)) }) {
			return nil
		}
		if !running || !wait.Sleep(ctx, 50*time.Millisecond) {
			return fmt.Errorf("%s never said %q; it ends with:\n%s", p.Log, texts, out[max(0, len(out)-3000):])
		}
	}
}

// Running reports whether the process was started and has not ended.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// Exited returns a channel that closes when this run ends.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// State returns how the last run ended.
func (p *Process) State() *os.ProcessState { return p.cmd.ProcessState }

// PID returns the id of this run.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal signals the process if it is running.
func (p *Process) Signal(signal syscall.Signal) {
	if p.Running() {
		_ = p.cmd.Process.Signal(signal) // it may just have ended
	}
}

// Kill is kill -9, and returns once the process is gone.
func (p *Process) Kill() {
	if p.Signal(syscall.SIGKILL); p.cmd != nil {
		<-p.exited
	}
}

// Stop sends SIGTERM, and kills a process that lingers.
func (p *Process) Stop() {
	if p.Running() {
		p.Signal(syscall.SIGTERM)
		select {
		case <-p.exited:
		case <-time.After(stopTime):
			p.Kill()
		}
	}
}
