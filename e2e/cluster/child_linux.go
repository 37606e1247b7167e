package cluster

import "syscall"

// childAttributes keeps Ctrl-C from a child, which must be stopped in its turn, and ends it with its parent.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
