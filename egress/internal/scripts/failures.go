package scripts

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/weftdb/weft/pkg/warpscript"
)

// failures is the scheduled scripts that are failing. It is safe for concurrent use, and the zero value has none.
type failures struct {
	mu     sync.Mutex
	byFile map[string]error
}

// set notes what is wrong with a script, in words that anyone may see.
func (f *failures) set(file, what string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byFile == nil {
		f.byFile = map[string]error{}
	}
	f.byFile[file] = fmt.Errorf("the scheduled script %s %s", file, what)
}

func (f *failures) clear(file string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.byFile, file)
}

// note takes in the outcome of a run. Of an error it keeps only the line, since the rest may quote what the script held.
func (f *failures) note(file string, err error) {
	var failure *warpscript.Error
	switch {
	case err == nil:
		f.clear(file)
	case errors.As(err, &failure):
		f.set(file, fmt.Sprintf("failed at line %d in its last run; the log says more", failure.Line))
	default:
		f.set(file, "could not be started for its last run; the log says why")
	}
}

// list returns them in the order of their files.
func (f *failures) list() []error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var all []error
	for _, file := range slices.Sorted(maps.Keys(f.byFile)) {
		all = append(all, f.byFile[file])
	}
	return all
}
