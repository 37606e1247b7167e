package cluster

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// silentFor is how long a silenced connection stays open.
const silentFor = time.Minute

// Proxy passes connections on to one address, and can cut, delay or silence them.
type Proxy struct {
	listener net.Listener
	delay    atomic.Int64

	// mu guards the rest.
	mu  sync.Mutex
	cut bool
	// silent says of each open connection whether it has been silenced.
	silent map[*net.TCPConn]bool
}

// NewProxy listens at one address, until Close, for connections to another.
func NewProxy(from, to string) (*Proxy, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false) // whose sockets cannot be made to drop packets
	listener, err := config.Listen(context.Background(), "tcp", from)
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, silent: map[*net.TCPConn]bool{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client.(*net.TCPConn), to)
		}
	}()
	return p, nil
}

// Address returns where it listens.
func (p *Proxy) Address() string { return p.listener.Addr().String() }

func (p *Proxy) serve(client *net.TCPConn, to string) {
	defer client.Close()
	server, err := net.Dial("tcp", to)
	if err != nil {
		return
	}
	p.mu.Lock()
	cut := p.cut
	p.silent[client] = false
	p.mu.Unlock()
	if !cut {
		ended := make(chan struct{}, 2)
		go p.pump(client, server, client, ended)
		go p.pump(server, client, client, ended)
		<-ended
	}
	_ = server.Close()
	if p.isSilent(client) { // closing would tell the client
		time.Sleep(silentFor)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.silent, client)
}

// pump copies one way, until either side ends or the client's connection is silenced.
func (p *Proxy) pump(to, from net.Conn, client *net.TCPConn, ended chan<- struct{}) {
	defer func() { ended <- struct{}{} }()
	for buf := make([]byte, 64<<10); ; {
		n, err := from.Read(buf)
		time.Sleep(time.Duration(p.delay.Load()))
		if p.isSilent(client) {
			return
		}
		if _, writeErr := to.Write(buf[:n]); err != nil || writeErr != nil {
			return
		}
	}
}

func (p *Proxy) isSilent(client *net.TCPConn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.silent[client]
}

// Silence has the open connections drop every packet from now on, as a firewall does that has forgotten them. New ones work.
func (p *Proxy) Silence() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for client := range p.silent {
		p.silent[client] = true
		if failure := dropPackets(client, true); !errors.Is(failure, net.ErrClosed) {
			err = errors.Join(err, failure)
		}
		_ = client.SetReadDeadline(time.Now()) // which ends its pump, unless it has ended already
	}
	return err
}

// Unplug is Silence that lets no new connection be made either, as if the machine were off, or undoes that.
func (p *Proxy) Unplug(unplugged bool) error {
	err := dropPackets(p.listener.(*net.TCPListener), unplugged)
	if err != nil || !unplugged {
		return err
	}
	return p.Silence()
}

// Delay holds back each piece of data for that long.
func (p *Proxy) Delay(d time.Duration) { p.delay.Store(int64(d)) }

// Cut drops every connection and refuses new ones, or lets them through again.
func (p *Proxy) Cut(cut bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = cut
	if cut {
		for conn := range p.silent {
			_ = conn.Close() // it may have ended already
		}
	}
}

// Close stops the proxy.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.Cut(true)
}
