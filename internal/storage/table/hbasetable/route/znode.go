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

	known   atomic.Pointer[location]
	reading singleflight.Group
}

func newZnode(c Config, name zk.ResourceName) *znode {
	return &znode{zooKeeper: c.ZooKeeper, name: name.Prepend(c.Root), silence: c.Silence}
}

// location is an address, and when the read that gave it began.
type location struct {
	address string
	located time.Time
}

func (z *znode) read() (any, error) {
	began := time.Now()
	address, err := z.zooKeeper.LocateResource(z.name)
	return &location{address: address, located: began}, err
}

// locate asks ZooKeeper only the first time, and after forget.
func (z *znode) locate(ctx context.Context) (*location, error) {
	if known := z.known.Load(); known != nil {
		return known, nil
	}
	select {
	case result := <-z.reading.DoChan("", z.read):
		if result.Err != nil {
			return nil, passing{fmt.Errorf("ZooKeeper: %w", result.Err)}
		}
		found := result.Val.(*location)
		z.known.Store(found)
		return found, nil
	case <-time.After(z.silence):
		z.reading.Forget("") // so that the next attempt makes a new connection
		return nil, passing{errors.New("ZooKeeper does not answer")}
	case <-ctx.Done():
		return nil, fmt.Errorf("ZooKeeper: no answer yet: %w", ctx.Err())
	}
}

func (z *znode) forget() { z.known.Store(nil) }
