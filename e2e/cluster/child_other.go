//go:build unix && !linux

package cluster

import "syscall"

// childAttributes keeps Ctrl-C from a child, which must be stopped in its turn.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
