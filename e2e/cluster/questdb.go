package cluster

import (
	"context"
	"os"
	"path/filepath"
)

// QuestDB is that server, as a peer to compare with. It serves only HTTP, on the site's first port.
type QuestDB struct {
	Process
	Site
}

// Start returns once it serves.
func (q *QuestDB) Start(ctx context.Context) error {
	jars, err := Jars(ctx, "questdb")
	if err != nil {
		return err
	}
	conf := filepath.Join(q.Dir, "conf")
	if err := render(conf, "questdb.conf", q); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(conf, "questdb.conf"), filepath.Join(conf, "server.conf")); err != nil {
		return err
	}
	q.Log = filepath.Join(q.Dir, "output.log")
	if err := q.Launch("java", "-p", jars, "-m", "io.questdb/io.questdb.ServerMain", "-d", q.Dir); err != nil {
		return err
	}
	return q.Await(ctx, "server-main enjoy")
}
