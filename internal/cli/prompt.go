package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

// How much of the stack a prompt shows.
const (
	shownLevels = 20
	shownChars  = 300
)

// showing ends each turn. It leaves a list of the stack's values in JSON, the top first, and above it the script that makes them and the variables again.
const showing = `
SNAPSHOTCOPYALL 'weft.state' STORE
DEPTH ->LIST REVERSE <% DROP ->JSON %> LMAP $weft.state 'weft.turn'`

// session is a stack that lasts from line to line. The server keeps nothing, so each turn brings the last one's snapshot.
type session struct {
	client  *client.Client
	presets []string
	state   string
	// open is lines that leave a macro, a string or a comment open.
	open string
}

// turn runs a line and returns what to show. A line that fails leaves the stack as it was.
func (s *session) turn(ctx context.Context, line string) (string, error) {
	lines := s.open + line + "\n"
	body, err := s.client.Exec(ctx, strings.NewReader(s.state+"\n"+lines+showing), s.presets...)
	if s.open = ""; err != nil {
		if err = scriptFailure(err); strings.Contains(err.Error(), "is not closed") {
			s.open = lines
			return "", nil
		} else if _, text, placed := strings.Cut(err.Error(), "': "); placed && strings.HasPrefix(err.Error(), "ERROR line") {
			err = errors.New(text) // that line is of what was sent, not of what was typed
		}
		return "", err
	}
	defer body.Close()
	var last, state string
	var values []string
	if err := json.NewDecoder(body).Decode(&[]any{&last, &state, &values}); err != nil || last != "weft.turn" {
		return "", errors.New("the line ends the script; the stack is as it was")
	}
	s.state = state
	var shown strings.Builder
	if len(values) > shownLevels {
		fmt.Fprintf(&shown, "(%d more)\n", len(values)-shownLevels)
	}
	for i, value := range slices.Backward(values[:min(len(values), shownLevels)]) {
		if len(value) > shownChars {
			value = fmt.Sprintf("%.*s… (%d bytes)", shownChars, value, len(value))
		}
		fmt.Fprintf(&shown, "%d: %s\n", i+1, value)
	}
	return shown.String(), nil
}

func (a *app) prompt(ctx context.Context, s *session) error {
	fd, library := int(a.Stdin.(*os.File).Fd()), lib.Standard()
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{a.Stdin, a.Stdout}, "")
	terminal.AutoCompleteCallback = completer(library.Names())
	a.notef("WarpScript on %s. Tab completes a name, \"help NAME\" describes it, and Ctrl-D ends.\n", s.client.URL)
	for ctx.Err() == nil {
		terminal.SetPrompt(map[bool]string{true: "> ", false: "… "}[s.open == ""])
		line, err := readLine(fd, terminal)
		if errors.Is(err, io.EOF) {
			return a.printf("\n")
		} else if err != nil {
			return err
		}
		var shown string
		if topic, asks := strings.CutPrefix(line, "help "); asks {
			shown, err = helpOn(library, topic)
		} else {
			shown, err = s.turn(ctx, line)
		}
		if err != nil {
			shown = fmt.Sprintf("error: %v\n", err)
		}
		if err := a.printf("%s", shown); err != nil {
			return err
		}
	}
	return nil
}

// readLine takes the terminal's keys only while it reads, so that Ctrl-C stops a script that runs.
func readLine(fd int, terminal *term.Terminal) (string, error) {
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	if width, height, err := term.GetSize(fd); err == nil && width > 0 {
		_ = terminal.SetSize(width, height) // only how long lines wrap
	}
	line, err := terminal.ReadLine()
	return line, errors.Join(err, term.Restore(fd, before))
}

// completer extends the word before the cursor as far as the sorted names that start with it agree.
func completer(names []string) func(line string, at int, key rune) (string, int, bool) {
	return func(line string, at int, key rune) (string, int, bool) {
		start := strings.LastIndexByte(line[:at], ' ') + 1
		first, _ := slices.BinarySearch(names, line[start:at])
		end, _ := slices.BinarySearch(names, line[start:at]+"\xff")
		if key != '\t' || first == end {
			return "", 0, false
		}
		shared := names[first]
		for !strings.HasPrefix(names[end-1], shared) {
			shared = shared[:len(shared)-1]
		}
		return line[:start] + shared + line[at:], start + len(shared), true
	}
}
