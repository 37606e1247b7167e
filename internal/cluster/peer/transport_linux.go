package peer

import (
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// limitUnacknowledged has a connection fail once data has waited that long to be acknowledged. Keep-alives only probe an idle one.
func limitUnacknowledged(socket syscall.RawConn, limit time.Duration) error {
	var refusal error
	err := socket.Control(func(fd uintptr) {
		refusal = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(limit.Milliseconds()))
	})
	return errors.Join(err, refusal)
}
