package stack

import (
	"strconv"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// snapshot is a way to write the stack as a script.
type snapshot struct {
	keep, variables, toMark, counted, readable bool
}

func snapshots() (all []ws.Function) {
	for _, f := range []struct {
		name string
		snapshot
		example, gives string
	}{
		{"SNAPSHOT", snapshot{}, "1 [ 'a b' ] SNAPSHOT", `["1 [] 'a%20b' +! "]`},
		{"SNAPSHOTREADABLE", snapshot{readable: true}, "1 [ 'a b' ] SNAPSHOTREADABLE", `["1 [ 'a b' ] "]`},
		{"SNAPSHOTALL", snapshot{variables: true}, "CLEARSYMBOLS 1 2 'x' STORE SNAPSHOTALL", `["1 2 'x' STORE CLEARREGS "]`},
		{"SNAPSHOTTOMARK", snapshot{toMark: true}, "1 MARK 2 SNAPSHOTTOMARK", `["2 ",1]`},
		{"SNAPSHOTALLTOMARK", snapshot{variables: true, toMark: true}, "CLEARSYMBOLS MARK 1 2 POPR3 SNAPSHOTALLTOMARK", `["1 CLEARREGS 2 POPR3 "]`},
		{"SNAPSHOTN", snapshot{counted: true}, "7 8 1 SNAPSHOTN", `["8 ",7]`},
		{"SNAPSHOTCOPY", snapshot{keep: true}, "1 SNAPSHOTCOPY", `["1 ",1]`},
		{"SNAPSHOTCOPYALL", snapshot{keep: true, variables: true}, "CLEARSYMBOLS 1 2 'x' STORE SNAPSHOTCOPYALL", `["1 2 'x' STORE CLEARREGS ",1]`},
		{"SNAPSHOTCOPYTOMARK", snapshot{keep: true, toMark: true}, "[ 1 SNAPSHOTCOPYTOMARK ]", `[[1,"1 "]]`},
		{"SNAPSHOTCOPYALLTOMARK", snapshot{keep: true, variables: true, toMark: true}, "CLEARSYMBOLS [ 1 SNAPSHOTCOPYALLTOMARK ]", `[[1,"1 CLEARREGS "]]`},
		{"SNAPSHOTCOPYN", snapshot{keep: true, counted: true}, "7 8 1 SNAPSHOTCOPYN", `["8 ",8,7]`},
	} {
		signature, help := f.describe()
		all = append(all, ws.Function{Name: f.name, Signature: signature, Help: help, Example: f.example, Gives: f.gives, Run: f.run})
	}
	return all
}

func (how snapshot) describe() (signature, help string) {
	values, count, what := "values… ", "", "the stack"
	if how.toMark {
		values, what = "MARK values… ", "the values above the nearest mark"
	} else if how.counted {
		count, what = "n:LONG ", "the n top values"
	}
	signature, help = values+count+"→ STRING", "Replaces "+what+" with a script that makes the same again."
	if how.keep {
		signature, help = values+count+"→ "+values+"STRING", "Pushes a script that makes "+what+" again."
	}
	if how.variables {
		help += " It sets the variables and the registers too."
	} else if how.readable {
		help += " It has brackets and plain strings."
	}
	return signature, help
}

func (how snapshot) run(s *ws.Stack) {
	n, write := s.Depth(), s.AppendScript
	switch {
	case how.counted:
		n = int(max(0, min(s.Long("a number of values"), int64(s.Depth()))))
	case how.toMark:
		n = s.ToMark()
	case how.readable:
		write = s.AppendReadableScript
	}
	var script []byte
	for below := n - 1; below >= 0; below-- {
		script = write(script, s.Peek(below))
	}
	if how.variables {
		script = appendVariables(script, s)
	}
	if how.toMark {
		n++
	}
	if !how.keep {
		s.Drop(n)
	}
	s.Push(string(script))
}

func appendVariables(dst []byte, s *ws.Stack) []byte {
	for _, name := range s.VariableNames() {
		dst = append(s.AppendScript(s.AppendScript(dst, s.Load(name.(string)).Any()), name), "STORE "...)
	}
	dst = append(dst, "CLEARREGS "...)
	for number, v := range s.Registers {
		if v.Any() != nil {
			dst = append(s.AppendScript(dst, v.Any()), "POPR"+strconv.Itoa(number)+" "...)
		}
	}
	return dst
}
