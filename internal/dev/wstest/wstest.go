// Package wstest holds the scripts recorded from Warp 10 3.5.0, and says whether two answers are the same.
package wstest

import (
	"embed"
	"encoding/json"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// recorded holds model-written scripts with the answers that Warp 10 gave, a case a line. later-warpscript is of the
// functions that were added to it after 2017.
//
//go:embed testdata/*.jsonl
var recorded embed.FS

// Case is a script, and the stack that it leaves or that it fails.
type Case struct {
	// File is the name of its file, without the extension.
	File                string
	Name, Script, Stack string
	Error               bool
	// Differs, if set, says what Warp 10 does wrong. The answer is then Weft's own.
	Differs string
}

// Cases returns every recorded case.
func Cases(tb testing.TB) (all []Case) {
	files, err := fs.Glob(recorded, "testdata/*.jsonl")
	require.NoError(tb, err)
	for _, file := range files {
		text, err := recorded.ReadFile(file)
		require.NoError(tb, err)
		for line := range strings.Lines(string(text)) {
			c := Case{File: strings.TrimSuffix(strings.TrimPrefix(file, "testdata/"), ".jsonl")}
			require.NoError(tb, json.Unmarshal([]byte(line), &c))
			all = append(all, c)
		}
	}
	return all
}

// Problem says what is wrong with an outcome, or "". failure is the error's text, or "" if the script left that stack.
func (c *Case) Problem(stack, failure string) string {
	switch {
	case c.Error && (failure == "" || strings.Contains(failure, "nknown function") || strings.Contains(failure, "internal error")):
		return "want it to fail of itself; got " + stack + failure
	case !c.Error && (failure != "" || !Same(c.Stack, stack)):
		return "want " + c.Stack + "\n got " + stack + failure
	}
	return ""
}

// scalar matches strings too, so that what lies inside them is left alone.
var scalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// Same compares two stacks in JSON. Longs differ from doubles, doubles agree to 1e-9, keys are in any order, and last activity is ignored.
func Same(want, got string) bool {
	var values [2]any
	for i, text := range []string{want, got} {
		decoder := json.NewDecoder(strings.NewReader(scalar.ReplaceAllStringFunc(text, func(word string) string {
			if word[0] == '"' {
				return word
			}
			return `{"bare":"` + word + `"}`
		})))
		if decoder.UseNumber(); decoder.Decode(&values[i]) != nil || decoder.More() {
			return false
		}
	}
	return same(values[0], values[1])
}

func same(want, got any) bool {
	switch want := want.(type) {
	case json.Number:
		got, ok := got.(json.Number)
		a, _ := strconv.ParseFloat(string(want), 64)
		b, _ := strconv.ParseFloat(string(got), 64)
		doubles := strings.ContainsAny(string(want), ".eE") && strings.ContainsAny(string(got), ".eE")
		return ok && (want == got || (doubles && math.Abs(a-b) <= max(1e-12, 1e-9*math.Abs(a))))
	case []any:
		got, ok := got.([]any)
		return ok && slices.EqualFunc(want, got, same)
	case map[string]any:
		got, ok := got.(map[string]any)
		delete(want, "la")
		delete(got, "la")
		for key, value := range want {
			other, found := got[key]
			ok = ok && found && same(value, other)
		}
		return ok && len(want) == len(got)
	}
	return want == got
}
