package route

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tsuna/gohbase/zk"
	"golang.org/x/sync/singleflight"
)

// znode is the address of the master or of the meta table's server, which ZooKeeper holds. It is safe for concurrent use.
type znode struct {
	zooKeeper Locator
	name      zk.ResourceName
	silence   time.Duration

	known   atomic.Pointer[string]
	reading singleflight.Group
}

func newZnode(c Config, name zk.ResourceName) *znode {
	return &znode{zooKeeper: c.ZooKeeper, name: name.Prepend(c.Root), silence: c.Silence}
}

// address asks ZooKeeper only the first time, and after forget.
func (z *znode) address(ctx context.Context) (string, error) {
	if known := z.known.Load(); known != nil {
		return *known, nil
	}
	read := z.reading.DoChan("", func() (any, error) { return z.zooKeeper.LocateResource(z.name) })
	select {
	case result := <-read:
		if result.Err != nil {
			return "", passing{fmt.Errorf("ZooKeeper: %w", result.Err)}
		}
		address := result.Val.(string)
		z.known.Store(&address)
		return address, nil
	case <-time.After(z.silence):
		z.reading.Forget("") // so that the next attempt makes a new connection
		return "", passing{errors.New("ZooKeeper does not answer")}
	case <-ctx.Done():
		return "", fmt.Errorf("ZooKeeper: no answer yet: %w", ctx.Err())
	}
}

func (z *znode) forget() { z.known.Store(nil) }
