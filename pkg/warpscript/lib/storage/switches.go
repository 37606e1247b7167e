package storage

import (
	"strings"

	"github.com/weftdb/weft/pkg/warpscript"
)

func switches() []warpscript.Function {
	const needs = "needs the capability manager"
	var all []warpscript.Function
	for _, row := range []struct{ action, what string }{
		{"update", "writes of points"},
		{"meta", "META and /api/v0/meta"},
		{"delete", "deletes, but not erasures and retention"},
	} {
		off, on := strings.ToUpper(row.action)+"OFF", strings.ToUpper(row.action)+"ON"
		all = append(all, warpscript.Function{
			Name: off, Signature: "reason:STRING →",
			Help:    "Turns off " + row.what + ", for every app and on every server, until " + on + ". Clients are given the reason. It " + needs + ".",
			Example: "'Back at noon.' " + off, Fails: needs,
			Run: func(s *warpscript.Stack) {
				switcher := switcherOf(s)
				reason := s.ToText(s.Pop())
				s.Must(switcher.TurnOff(s.Context(), row.action, reason))
			},
		}, warpscript.Function{
			Name: on, Signature: "→", Help: "Undoes " + off + ". It " + needs + ".", Example: on, Fails: needs,
			Run: func(s *warpscript.Stack) { s.Must(switcherOf(s).TurnOn(s.Context(), row.action)) },
		})
	}
	return all
}

// switcherOf returns the storage's switches, if the script may use them.
func switcherOf(s *warpscript.Stack) warpscript.Switcher {
	s.Capability("manager")
	switcher, ok := storageOf(s).(warpscript.Switcher)
	if !ok {
		s.Failf("needs a storage that can be turned off")
	}
	return switcher
}
