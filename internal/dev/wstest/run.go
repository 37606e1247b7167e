package wstest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftdb/weft/pkg/warpscript"
)

// Runner runs scripts for a test, each on a new stack.
type Runner struct {
	testing.TB
	Env warpscript.Env
}

// NewRunner returns a runner with the default limits.
func NewRunner(tb testing.TB, library *warpscript.Library) *Runner {
	return &Runner{tb, warpscript.Env{Library: library, Limits: warpscript.DefaultLimits()}}
}

// Run returns the stack that a script leaves, in JSON, or the text of its error.
func (r *Runner) Run(script string) (stack, failure string) {
	s := warpscript.NewStack(r.Context(), &r.Env)
	var out strings.Builder
	err := s.Run(script)
	if err == nil {
		err = s.WriteJSON(&out)
	}
	if e, failed := err.(*warpscript.Error); failed { //nolint:errorlint // that is what a stack returns
		return "", e.Error() + e.Trace
	}
	return out.String(), ""
}

// Gives checks the stack that a script leaves, top first, in JSON.
func (r *Runner) Gives(script, want string) {
	r.Helper()
	if problem := (&Case{Stack: want}).Problem(r.Run(script)); problem != "" {
		r.Errorf("%.2000s\n%.4000s", script, problem)
	}
}

// Fails checks that a script fails with those words, and not by a panic.
func (r *Runner) Fails(script, words string) {
	r.Helper()
	stack, failure := r.Run(script)
	assert.Contains(r, failure, words, "%.2000s gives %.500s", script, stack)
	assert.NotContains(r, failure, "internal error", "%.2000s", script)
}
