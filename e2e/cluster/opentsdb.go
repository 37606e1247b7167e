package cluster

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/tsuna/gohbase"
	"github.com/tsuna/gohbase/hrpc"
)

// OpenTSDB is that server on an HBase, as a peer to compare with.
type OpenTSDB struct {
	Process
	Site
	ZooKeeper string
}

// Start creates its tables if need be, and returns once it serves.
func (o *OpenTSDB) Start(ctx context.Context) error {
	jars, err := Jars(ctx, "opentsdb")
	if err = errors.Join(err, render(o.Dir, "opentsdb.conf", o), render(o.Dir, "logback.xml", o)); err != nil {
		return err
	}
	master, one := gohbase.NewAdminClient(o.ZooKeeper), map[string]string{"VERSIONS": "1"}
	for name, families := range map[string]map[string]map[string]string{"tsdb": {"t": one}, "tsdb-uid": {"id": one, "name": one}} {
		if err := master.CreateTable(hrpc.NewCreateTable(ctx, []byte(name), families)); err != nil && !strings.Contains(err.Error(), "TableExists") {
			return err
		}
	}
	o.Log = filepath.Join(o.Dir, "output.log")
	if err := o.Launch("java", "-Xmx3g", "-XX:+UseParallelGC", "-Djava.net.preferIPv4Stack=true", "-Dlogback.configurationFile="+filepath.Join(o.Dir, "logback.xml"),
		"-cp", filepath.Join(jars, "*"), "net.opentsdb.tools.TSDMain", "--config="+filepath.Join(o.Dir, "opentsdb.conf")); err != nil {
		return err
	}
	return o.Await(ctx, "Ready to serve")
}
