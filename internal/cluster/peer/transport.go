package peer

import (
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/weftdb/weft/internal/base/certs"
)

// silence is how long the network may drop a connection's packets before a call on it fails, and is made again.
// A daemon that is frozen is noticed by its heartbeats instead, since its kernel still answers.
const silence = 4 * time.Second

// newTransport returns one whose connections fail once the other side has taken nothing from them for stalled.
func newTransport(authorities *certs.Source, stalled time.Duration) *http.Transport {
	dialer := &net.Dialer{
		Timeout:         2 * time.Second,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: time.Second, Interval: time.Second, Count: int(stalled / time.Second)},
		Control:         func(_, _ string, socket syscall.RawConn) error { return limitUnacknowledged(socket, stalled) },
	}
	return &http.Transport{
		DialContext: dialer.DialContext, DialTLSContext: authorities.Dialer(dialer),
		MaxIdleConnsPerHost: 256, IdleConnTimeout: silence, DisableCompression: true,
	}
}
