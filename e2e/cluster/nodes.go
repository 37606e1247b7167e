package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Nodes is Kafka on three brokers, and HBase on two masters and three region servers, over HDFS and ZooKeeper.
// Each is a JVM of its own on loopback, and together they take about 4 GB.
//
// The nodes that Weft talks to listen on 127.0.0.2, which only Linux has unasked, and call themselves localhost. The JVMs
// resolve that name to 127.0.0.2, and so reach one another directly. Every other program reaches a Proxy on 127.0.0.1.
type Nodes struct {
	Brokers, DataNodes, Masters, RegionServers []*Node
	ZooKeeper, NameNode                        *Node
	// NoBulkDelete leaves the coprocessor out, as most clusters do.
	NoBulkDelete bool
	// Machine is this machine's name, which a JVM must be able to resolve.
	Machine string
}

// Node is one of Nodes. It is for one goroutine.
type Node struct {
	Process
	Site
	Nodes *Nodes
	// Number counts from 1 among those of its kind. It is a broker's id.
	Number int
	// Proxy is nil for the nodes of HDFS.
	Proxy *Proxy

	program   program
	unplugged bool
}

const (
	// SessionsEnd is how long after its death ZooKeeper has forgotten a node of HBase: its session's timeout, and two ticks.
	SessionsEnd = 12 * time.Second
	// nodePorts is how many ports a Node may take.
	nodePorts = 4
)

// NewNodes returns nodes that are not started yet, with their data under dir. They must be closed.
func NewNodes(dir string) (*Nodes, error) {
	machine, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	n := &Nodes{Machine: machine}
	const count = 13
	port := FreePorts(count * nodePorts)
	add := func(p program, count int) (added []*Node) {
		for number := 1; number <= count; number++ {
			site := Site{Dir: filepath.Join(dir, fmt.Sprint(p.name, "-", number)), Bind: "127.0.0.1", Host: "127.0.0.1", Port: port}
			added = append(added, &Node{Site: site, Nodes: n, Number: number, program: p})
			port += nodePorts
		}
		return added
	}
	n.Brokers = add(broker(), 3)
	n.ZooKeeper = add(zooKeeper(), 1)[0]
	n.NameNode = add(nameNode(), 1)[0]
	n.DataNodes = add(dataNode(), 3)
	n.Masters = add(master(), 2)
	n.RegionServers = add(regionServer(), 3)

	for _, node := range n.Proxied() {
		node.Bind = "127.0.0.2"
		node.Host = "localhost"
		node.Proxy, err = NewProxy(fmt.Sprint("127.0.0.1:", node.Port), fmt.Sprint(node.Bind, ":", node.Port))
		if err != nil {
			n.Close()
			return nil, err
		}
	}
	return n, nil
}

// Proxied returns the nodes that Weft talks to.
func (n *Nodes) Proxied() []*Node {
	return slices.Concat(n.Brokers, n.Masters, n.RegionServers, []*Node{n.ZooKeeper})
}

// Start starts the nodes that are not running, and returns once all serve.
func (n *Nodes) Start(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() error { return Start(ctx, n.Brokers...) })
	group.Go(func() error { return n.startHBase(ctx) })
	return group.Wait()
}

func (n *Nodes) startHBase(ctx context.Context) error {
	for _, step := range [][]*Node{{n.ZooKeeper, n.NameNode}, n.DataNodes, slices.Concat(n.Masters, n.RegionServers)} {
		if err := Start(ctx, step...); err != nil {
			return err
		}
	}
	return nil
}

// Start starts together those of some nodes that are not running, and returns once they serve.
func Start(ctx context.Context, nodes ...*Node) error {
	var group errgroup.Group
	for _, node := range nodes {
		if !node.Running() {
			group.Go(func() error { return node.start(ctx) })
		}
	}
	return group.Wait()
}

// BrokerAddresses returns where clients reach Kafka.
func (n *Nodes) BrokerAddresses() (addresses []string) {
	for _, b := range n.Brokers {
		addresses = append(addresses, b.Address(0))
	}
	return addresses
}

// Close kills every node. A last broker would linger after SIGTERM, for want of a quorum to take leave of.
func (n *Nodes) Close() {
	for _, node := range slices.Concat(n.Proxied(), n.DataNodes, []*Node{n.NameNode}) {
		node.Kill()
		if node.Proxy != nil {
			node.Proxy.Close()
		}
	}
}

func (n *Node) String() string { return filepath.Base(n.Dir) }

func (n *Node) start(ctx context.Context) error {
	if err := n.plugIn(); err != nil {
		return err
	}
	p := n.program
	conf := filepath.Join(n.Dir, "conf")
	if err := n.configure(conf); err != nil {
		return err
	}
	java, err := javaOptions(ctx, p.jars, conf)
	if err != nil {
		return err
	}
	// Many JVMs share a few cores, and are started often.
	java = append(java, "-Xmx"+p.heap, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djdk.net.hosts.file="+filepath.Join(conf, "hosts"),
		"-Dorg.slf4j.simpleLogger.showDateTime=true", "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS")
	if p.format != nil {
		if err := formatOnce(ctx, filepath.Join(n.Dir, p.formatted), java, p.format(conf)); err != nil {
			return err
		}
	}
	n.Log = filepath.Join(n.Dir, "output.log")
	if err := n.Launch("java", append(java, p.run(conf)...)...); err != nil {
		return err
	}
	return n.Await(ctx, p.ready...)
}

func (n *Node) configure(conf string) (err error) {
	for _, name := range append(n.program.files, "nodes/hosts", "log4j.properties") {
		err = errors.Join(err, render(conf, name, n))
	}
	for _, pages := range n.program.webPages {
		err = errors.Join(err, os.MkdirAll(filepath.Join(conf, "webapps", pages), 0o755))
	}
	return err
}
