//go:build !linux

package peer

import (
	"syscall"
	"time"
)

// limitUnacknowledged does nothing, since TCP_USER_TIMEOUT is Linux's. A call's own patience still ends it.
func limitUnacknowledged(syscall.RawConn, time.Duration) error { return nil }
