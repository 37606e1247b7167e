package outside

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/warpscript"
)

// The capabilities that CALL and REXEC need. The value of each is empty, for all that the Reach has,
// or a list of programs or hosts, separated by commas.
const (
	CallCapability  = "call"
	RexecCapability = "rexec"
)

// requireCapability fails the function unless the script has a capability that is empty or has an entry which matches.
func requireCapability(s *warpscript.Stack, name string, matches func(entry string) bool) {
	list := s.Capability(name)
	if list != "" && !slices.ContainsFunc(strings.Split(list, ","), matches) {
		s.Failf("is given a target that the capability %s does not list", name)
	}
}
