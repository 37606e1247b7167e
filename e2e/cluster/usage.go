package cluster

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// Usage is what a running process has used so far.
type Usage struct {
	CPU time.Duration
	// Peak is the most that it has had resident, in bytes.
	Peak int64
}

// Usage reads it from /proc, and so works on Linux only.
func (p *Process) Usage() (u Usage, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	if err != nil {
		return u, err
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(peak, &u.Peak); err != nil {
		return u, err
	}
	u.Peak <<= 10
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.PID()))
	if err != nil {
		return u, err
	}
	for _, ticks := range strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')'):]))[12:14] { // user and system, in hundredths of a second
		n, _ := strconv.Atoi(ticks)
		u.CPU += time.Duration(n) * 10 * time.Millisecond
	}
	return u, nil
}
