package outside

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// maxCopies bounds how many processes of one program run, whatever it asks for.
const maxCopies = 64

func calling() []warpscript.Function {
	return []warpscript.Function{{
		Name: "CALL", Signature: "argument:ANY program:STRING → STRING",
		Help:    "Sends a line to a program in the server's --call-dir, and gives the line that it answers. Needs the capability call.",
		Example: "'21.5' 'model.py' CALL", Fails: "--call-dir", Run: call,
	}}
}

func call(s *warpscript.Stack) {
	name, argument, c := s.Text("the name of a program"), s.ToText(s.Pop()), sessionOf(s)
	if c.reach.CallDir == "" {
		s.Failf("is off: the server has no --call-dir")
	}
	requireCapability(s, CallCapability, func(program string) bool { return program == name })
	s.Alloc(len(argument), 6)
	p, err := c.reach.program(name)
	s.Must(err)
	line, err := p.ask(s.Context(), string(gts.AppendEscaped(nil, argument)), s.Room()/2)
	s.Must(err)
	answer, err := url.QueryUnescape(line)
	if err != nil {
		s.Failf("got an answer that is not URL-encoded: %v", err)
	} else if strings.HasPrefix(line, " ") {
		s.Failf("failed in %s: %s", name, answer[1:])
	}
	s.Push(strings.ToValidUTF8(answer, "\uFFFD"))
}

// program is the processes of one version of a file.
type program struct {
	path     string
	modified time.Time
	// places holds an idle process, or nil, for each that may run. It starts with one, until the first has said how many may.
	places chan *process
	sized  bool // guarded by holding the only place
	// life ends all its processes.
	life context.Context
	end  context.CancelFunc
}

// program returns that of a name, anew if its file has changed. The directory is the operator's, so its links are followed.
func (r *Reach) program(name string) (*program, error) {
	info, err := fs.Stat(os.DirFS(r.CallDir), name) // refuses a name that leads out
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return nil, fmt.Errorf("there is no program '%s' in the directory", gts.Excerpt(name))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	old := r.programs[name]
	if old != nil && old.modified.Equal(info.ModTime()) {
		return old, nil
	} else if old != nil {
		old.retire()
	} else if r.programs == nil {
		r.programs = map[string]*program{}
	}
	p := &program{modified: info.ModTime(), places: make(chan *process, maxCopies)}
	p.life, p.end = context.WithCancel(context.Background())
	p.places <- nil
	r.programs[name] = p
	p.path, err = filepath.Abs(filepath.Join(r.CallDir, name))
	return p, err
}

// retire leaves the calls in progress as long as a script has by default.
func (p *program) retire() { time.AfterFunc(warpscript.DefaultLimits().Time, p.end) }

// Close ends the programs that CALL has started.
func (r *Reach) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.programs {
		p.end()
	}
	clear(r.programs)
}

type process struct {
	in   io.Writer
	out  *bufio.Reader
	life context.Context
	end  context.CancelFunc
	// complaint is the start of its standard error, and may be read once exited is closed.
	// It never goes to the server's log: a program that crashes quotes what it was asked.
	complaint firstBytes
	exited    chan struct{}
}

// complaintBytes is how much of a program's standard error is kept.
const complaintBytes = 2 << 10

// firstBytes keeps the first complaintBytes that are written to it.
type firstBytes []byte

func (f *firstBytes) Write(b []byte) (int, error) {
	room := complaintBytes - len(*f)
	*f = append(*f, b[:min(len(b), room)]...)
	return len(b), nil
}

// ask returns the answer to a line. A process that fails, or that the script gives up on, is killed.
func (p *program) ask(ctx context.Context, line string, limit int) (answer string, err error) {
	var one *process
	select {
	case one = <-p.places:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	fresh := one == nil || one.life.Err() != nil
	defer func() { p.places <- one }()
	if fresh {
		if one, err = p.start(); err != nil {
			return "", err
		}
	}
	defer context.AfterFunc(ctx, one.end)()
	if fresh {
		err = p.greet(one)
	}
	if err == nil {
		go io.WriteString(one.in, line+"\n") //nolint:errcheck // one that does not read does not answer; one that answers as it reads would block
		answer, err = one.readLine(limit)
	}
	if err != nil {
		one.end()
	}
	return answer, err
}

func (p *program) start() (*process, error) {
	one := &process{exited: make(chan struct{})}
	one.life, one.end = context.WithCancel(p.life)
	cmd := exec.CommandContext(one.life, p.path)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = filepath.Dir(p.path), &one.complaint, time.Second
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "WEFT_") { // which may be tokens and passwords
			cmd.Env = append(cmd.Env, variable)
		}
	}
	out, w, err := os.Pipe() // unlike the command's own pipe, it can be read to its end after the process has gone
	if err != nil {
		return nil, err
	}
	defer w.Close()
	cmd.Stdout, one.out = w, bufio.NewReader(out)
	context.AfterFunc(one.life, func() { _ = out.Close() })
	if one.in, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		one.end()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // its end shows as that of its output
		close(one.exited)
		time.AfterFunc(100*time.Millisecond, one.end)
	}()
	return one, nil
}

// greet reads a new process's first line, which is how many of it may run.
func (p *program) greet(one *process) error {
	line, err := one.readLine(64)
	copies, _ := strconv.Atoi(strings.TrimSpace(line))
	if err != nil || copies < 1 {
		// It has been asked nothing yet, so what it has printed is no other caller's data.
		one.end()
		<-one.exited
		return fmt.Errorf("the program must first print how many copies of it may run, such as 1; its standard error is %q", one.complaint)
	}
	if !p.sized {
		for p.sized = true; min(copies, maxCopies) > 1; copies = min(copies, maxCopies) - 1 {
			p.places <- nil
		}
	}
	return nil
}

func (one *process) readLine(limit int) (string, error) {
	var line []byte
	for {
		part, more, err := one.out.ReadLine()
		if line = append(line, part...); err != nil {
			return "", errors.New("the program ended without an answer")
		} else if len(line) > limit {
			return "", errors.New("the program's answer is too long for the limit on memory")
		} else if !more {
			return string(line), nil
		}
	}
}
