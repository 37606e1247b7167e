package memory

import (
	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/weftdb/weft/internal/base/size"
)

// unknownMachine is the bound on a system that does not tell its memory.
const unknownMachine = 2 * size.GiB

// DefaultBound returns three quarters of the limit of the process's container, or without one half of the machine's memory.
func DefaultBound() size.Bytes {
	// Either gives 0 with its error.
	machine, _ := memlimit.FromSystem()
	container, _ := memlimit.FromCgroup()
	return boundOf(machine, container)
}

// boundOf takes 0 for what is not known.
func boundOf(machine, container uint64) size.Bytes {
	switch {
	case container > 0 && (container < machine || machine == 0):
		return size.Bytes(container / 4 * 3)
	case machine > 0:
		return size.Bytes(machine / 2)
	default:
		return unknownMachine
	}
}
