package cluster

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Proxy passes connections on to one address, and can cut or delay them.
type Proxy struct {
	listener net.Listener
	delay    atomic.Int64

	mu    sync.Mutex
	cut   bool
	conns map[net.Conn]bool
}

// NewProxy listens at one address, until Close, for connections to another.
func NewProxy(from, to string) (*Proxy, error) {
	listener, err := net.Listen("tcp", from)
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, conns: map[net.Conn]bool{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client, to)
		}
	}()
	return p, nil
}

// Address returns where it listens.
func (p *Proxy) Address() string { return p.listener.Addr().String() }

func (p *Proxy) serve(client net.Conn, to string) {
	defer client.Close()
	server, err := net.Dial("tcp", to)
	if err != nil {
		return
	}
	defer server.Close()
	p.mu.Lock()
	cut := p.cut
	p.conns[client] = true
	p.mu.Unlock()
	if !cut {
		go p.pump(client, server)
		p.pump(server, client)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.conns, client)
}

func (p *Proxy) pump(to, from net.Conn) {
	defer to.Close()
	for buf := make([]byte, 64<<10); ; {
		n, err := from.Read(buf)
		time.Sleep(time.Duration(p.delay.Load()))
		if _, writeErr := to.Write(buf[:n]); err != nil || writeErr != nil {
			return
		}
	}
}

// Delay holds back each piece of data for that long.
func (p *Proxy) Delay(d time.Duration) { p.delay.Store(int64(d)) }

// Cut drops every connection and refuses new ones, or lets them through again.
func (p *Proxy) Cut(cut bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cut = cut; cut {
		for conn := range p.conns {
			_ = conn.Close() // it may have ended already
		}
	}
}

// Close stops the proxy.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.Cut(true)
}
