package cluster

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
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
	// Via, if set, is the port of a proxy that clients are told to use instead of the first.
	Via int
}

// Credentials secures a listener.
type Credentials struct {
	// KeyAndCert is a PEM file.
	KeyAndCert     string
	User, Password string
}

// Start returns once the broker serves.
func (k *Kafka) Start(ctx context.Context) error {
	jars, err := Jars(ctx, "kafka")
	if err != nil {
		return err
	} else if err := render(k.Dir, "server.properties", k); err != nil {
		return err
	}
	java := []string{"-Xmx1g", "-XX:+UseParallelGC", "-Djava.net.preferIPv4Stack=true", "-cp", filepath.Join(jars, "*")}
	properties := filepath.Join(k.Dir, "server.properties")
	if _, err := os.Stat(filepath.Join(k.Dir, "log", "meta.properties")); err != nil {
		format := []string{"kafka.tools.StorageTool", "format", "--cluster-id", "V2VmdExvY2FsQ2x1c3Rlcg", "--config", properties}
		if c := k.Secure; c != nil {
			for _, bits := range []string{"256", "512"} {
				format = append(format, "--add-scram", fmt.Sprintf("SCRAM-SHA-%s=[name=%s,password=%s]", bits, c.User, c.Password))
			}
		}
		if out, err := exec.CommandContext(ctx, "java", append(java, format...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("cannot format Kafka's storage: %w\n%s", err, out)
		}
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
	jars, err := Jars(ctx, "hbase")
	conf := filepath.Join(h.Dir, "conf")
	for _, name := range []string{"hbase-site.xml", "log4j.properties"} {
		if err == nil {
			err = render(conf, name, h)
		}
	}
	if err != nil {
		return err
	}
	java := []string{
		"-Xmx3g", "-XX:+UseParallelGC", "-Djava.net.preferIPv4Stack=true", "-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true",
		"-cp", conf + string(os.PathListSeparator) + filepath.Join(jars, "*"),
	}
	for _, internals := range []string{
		"java.io", "java.lang", "java.lang.reflect", "java.nio", "java.util", "java.util.concurrent", "jdk.internal.misc", "jdk.internal.ref", "sun.nio.ch",
	} {
		java = append(java, "--add-opens=java.base/"+internals+"=ALL-UNNAMED")
	}
	h.Log = filepath.Join(h.Dir, "output.log")
	if err := h.Launch("java", append(java, "org.apache.hadoop.hbase.master.HMaster", "start")...); err != nil {
		return err
	}
	return h.Await(ctx, "Master has completed initialization")
}
