package kafkalog

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
)

// dialFunc is net.Dialer.DialContext.
type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// links makes the connections of all of a Log's clients, and cuts those to a broker once Kafka counts it as down.
// A frozen broker, or one whose machine is off, closes nothing, and each client would wait out its own timeouts one after another.
// It is safe for concurrent use.
type links struct {
	connect dialFunc

	// mu guards the rest: the brokers that Kafka has listed, by address, and when it last did.
	mu      sync.Mutex
	brokers map[string]*link
	listed  time.Time
}

// link is one stretch of time for which a broker is up, and then down. ctx ends in between.
type link struct {
	ctx context.Context
	cut context.CancelFunc
}

func (l *link) down() bool { return l.ctx.Err() != nil }

func newLinks(connect dialFunc) *links { return &links{connect: connect, brokers: map[string]*link{}} }

// setUp takes in the brokers that Kafka lists. Those that it listed before and no longer does are down.
func (l *links) setUp(addresses []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listed = time.Now()
	for address, known := range l.brokers {
		if !slices.Contains(addresses, address) {
			known.cut()
		}
	}
	for _, address := range addresses {
		if known := l.brokers[address]; known == nil || known.down() {
			ctx, cut := context.WithCancel(context.Background())
			l.brokers[address] = &link{ctx: ctx, cut: cut}
		}
	}
}

// find returns a broker's link, or nil if Kafka has never listed it or has not been heard from lately.
// Then the brokers that were down may be the only ones up.
func (l *links) find(address string) *link {
	l.mu.Lock()
	defer l.mu.Unlock()
	known := l.brokers[address]
	if known != nil && known.down() && time.Since(l.listed) > silence {
		return nil
	}
	return known
}

// dial refuses a broker that is down with the kind of error on which a client turns to another.
func (l *links) dial(ctx context.Context, network, address string) (net.Conn, error) {
	known := l.find(address)
	if known == nil {
		return l.connect(ctx, network, address)
	}
	refusal := &net.OpError{Op: "dial", Net: network, Err: errors.New("the broker at " + address + " is down")}
	if known.down() {
		return nil, refusal
	}
	ctx, release := wait.AlsoEndedBy(ctx, known.ctx)
	defer release()
	conn, err := l.connect(ctx, network, address)
	if err != nil && known.down() {
		return nil, refusal
	}
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(known.ctx, func() { _ = conn.Close() }) // its user gets the error
	return linkedConn{Conn: conn, unlink: stop}, nil
}

type linkedConn struct {
	net.Conn
	unlink func() bool
}

func (c linkedConn) Close() error {
	c.unlink()
	return c.Conn.Close()
}
