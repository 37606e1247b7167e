// Command cluster runs real Kafka, real HBase and Weft's four daemons on this machine until Ctrl-C.
// Given kafka or hbase it runs that server alone, as the containers do; given jars it only fetches them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/e2e/cluster"
)

type launcher struct {
	dir   string
	port  int
	kafka cluster.Kafka
	hbase cluster.HBase
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx)
	interrupted := ctx.Err() != nil
	if stop(); err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "cluster:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	var l launcher
	flags := flag.NewFlagSet("cluster [flags] [kafka|hbase|jars]", flag.ExitOnError)
	flags.StringVar(&l.dir, "dir", ".cluster", "directory of the data and the logs")
	flags.IntVar(&l.port, "port", 8080, "port of the Egress; the other daemons take the next three")
	kafkaPort := flags.Int("kafka-port", 19092, "first of Kafka's three ports")
	hbasePort := flags.Int("zookeeper-port", 12181, "first of HBase's three ports")
	bind := flags.String("bind", "127.0.0.1", "address on which Kafka and HBase listen")
	host := flags.String("host", "localhost", "name under which their clients reach them")
	_ = flags.Parse(os.Args[1:]) // exits on an error
	if l.dir, err = filepath.Abs(l.dir); err != nil {
		return err
	}
	l.kafka.Site = cluster.Site{Dir: filepath.Join(l.dir, "kafka"), Bind: *bind, Host: *host, Port: *kafkaPort}
	l.hbase.Site = cluster.Site{Dir: filepath.Join(l.dir, "hbase"), Bind: *bind, Host: *host, Port: *hbasePort}

	if err := cluster.Missing(); err != nil {
		return err
	}
	defer l.kafka.Stop()
	defer l.hbase.Stop()
	switch flags.Arg(0) {
	case "":
		return l.all(ctx)
	case "kafka":
		return alone(ctx, &l.kafka.Process, l.kafka.Start)
	case "hbase":
		return alone(ctx, &l.hbase.Process, l.hbase.Start)
	case "jars":
		_, kafkaErr := cluster.Jars(ctx, "kafka")
		_, hbaseErr := cluster.Jars(ctx, "hbase")
		return errors.Join(kafkaErr, hbaseErr)
	}
	return fmt.Errorf("%q is not kafka, hbase or jars", flags.Arg(0))
}

func alone(ctx context.Context, p *cluster.Process, start func(context.Context) error) error {
	p.Echo = os.Stdout
	if err := start(ctx); err != nil {
		return err
	}
	return watch(ctx, p)
}

// watch returns when ctx ends, or with an error when a process does.
func watch(ctx context.Context, processes ...*cluster.Process) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, p := range processes {
		group.Go(func() error {
			select {
			case <-p.Exited():
				return fmt.Errorf("a server has ended; see %s", p.Log)
			case <-ctx.Done():
				return nil
			}
		})
	}
	return group.Wait()
}

func (l *launcher) all(ctx context.Context) error {
	fmt.Printf("Starting Kafka and HBase in %s ...\n", l.dir)
	w := &cluster.Weft{Binary: filepath.Join(l.dir, "bin", "weft"), Dir: filepath.Join(l.dir, "weft")}
	defer w.Stop()
	group, starting := errgroup.WithContext(ctx)
	group.Go(func() error { return l.kafka.Start(starting) })
	group.Go(func() error { return l.hbase.Start(starting) })
	group.Go(func() error { return cluster.Build(starting, w.Binary) })
	if err := group.Wait(); err != nil {
		return err
	} else if _, err := w.Run(ctx, "init", "--kafka", l.kafka.Address(0), "--zookeeper", l.hbase.Address(0)); err != nil {
		return err
	}
	token, err := w.Run(ctx, "token", "create", "--app", "default", "--scope", "read,write,delete,admin")
	if err != nil {
		return err
	}
	processes := []*cluster.Process{&l.kafka.Process, &l.hbase.Process}
	for i, role := range cluster.Roles() {
		processes = append(processes, &w.Add(role, l.port+i).Process)
	}
	if err := w.Start(ctx); err != nil {
		return err
	} else if err := w.Settle(ctx, token); err != nil {
		return err
	}
	fmt.Printf(`
The cluster is ready. Ctrl-C stops it; its data and logs stay in %[1]s.

  export WEFT_URL=%[2]s WEFT_TOKEN=%[3]s

  curl -H "X-Warp10-Token: $WEFT_TOKEN" --data-binary '// temperature{room=kitchen} 21.5' $WEFT_URL/api/v0/update
  %[4]s fetch temperature
  %[4]s status

`, l.dir, w.Daemons[0].URL, token, w.Binary)
	defer fmt.Println("Stopping ...")
	return watch(ctx, processes...)
}
