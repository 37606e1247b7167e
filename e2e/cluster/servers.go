package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"path/filepath"
	"strconv"
)

// Site is where a server listens and keeps its data. It takes three ports from Port on.
type Site struct {
	// Dir is absolute.
	Dir string
	// Bind is the address to listen on, and Host the name that clients are told.
	Bind, Host string
	Port       int
}

// Loopback returns a site that only this machine reaches.
func Loopback(dir string, port int) Site { return Site{dir, "127.0.0.1", "localhost", port} }

// Offset returns one of the site's ports.
func (s Site) Offset(n int) int { return s.Port + n }

// Address returns the host and that port.
func (s Site) Address(offset int) string {
	return net.JoinHostPort(s.Host, strconv.Itoa(s.Offset(offset)))
}

// FreePorts returns the first of n free ports in a row. They lie below the ephemeral range, so that
// no outgoing connection takes one while its server restarts.
func FreePorts(n int) int {
	for {
		first, free := 20000+rand.IntN(12000), 0
		for ; free < n; free++ {
			l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", first+free))
			if err != nil {
				break
			}
			_ = l.Close()
		}
		if free == n {
			return first
		}
	}
}

// Kafka is one broker. Clients use its first port.
type Kafka struct {
	Process
	Site
	// Secure, if set, adds a listener with TLS and SASL on the third port.
	Secure *Credentials
}

// Credentials secures a listener.
type Credentials struct {
	// KeyAndCert is a PEM file.
	KeyAndCert     string
	User, Password string
}

// Start returns once the broker serves.
func (k *Kafka) Start(ctx context.Context) error {
	java, err := javaOptions(ctx, "kafka", k.Dir)
	if err != nil {
		return err
	}
	java = append(java, "-Xmx1g", "-XX:+UseParallelGC")
	if err := render(k.Dir, "server.properties", k); err != nil {
		return err
	}
	properties := filepath.Join(k.Dir, "server.properties")
	format := formatKafka(properties)
	if c := k.Secure; c != nil {
		for _, bits := range []string{"256", "512"} {
			format = append(format, "--add-scram", fmt.Sprintf("SCRAM-SHA-%s=[name=%s,password=%s]", bits, c.User, c.Password))
		}
	}
	if err := formatOnce(ctx, filepath.Join(k.Dir, "log", "meta.properties"), java, format); err != nil {
		return err
	}
	k.Log = filepath.Join(k.Dir, "output.log")
	if err := k.Launch("java", append(java, "kafka.Kafka", properties)...); err != nil {
		return err
	}
	return k.Await(ctx, "Kafka Server started")
}

// HBase is ZooKeeper, on the first port, with a master and a region server.
type HBase struct {
	Process
	Site
	// NoBulkDelete leaves the coprocessor out, as most clusters do.
	NoBulkDelete bool
}

// Start returns once the master serves.
func (h *HBase) Start(ctx context.Context) error {
	conf := filepath.Join(h.Dir, "conf")
	java, err := javaOptions(ctx, "hbase", conf)
	if err != nil {
		return err
	}
	java = append(java, "-Xmx3g", "-XX:+UseParallelGC")
	if err := errors.Join(render(conf, "hbase-site.xml", h), render(conf, "log4j.properties", h)); err != nil {
		return err
	}
	h.Log = filepath.Join(h.Dir, "output.log")
	if err := h.Launch("java", append(java, "org.apache.hadoop.hbase.master.HMaster", "start")...); err != nil {
		return err
	}
	return h.Await(ctx, "Master has completed initialization")
}
