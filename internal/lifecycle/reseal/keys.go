// Package reseal lets old encryption keys go. Once a new key is in use, a Driver has every server encrypt with it, empties the log of
// what came before, encrypts the table's cells again, and records that the older keys are not needed. Only then does a server
// take up a key ring without them.
package reseal

import (
	"context"
	"sync"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Keys holds a server's key ring to what the control topic says of it. It is safe for concurrent use.
type Keys struct {
	ring *keys.Ring

	mu  sync.Mutex // guards use, and is held to change the ring
	use proto.KeyUse
}

// Follow has the ring encrypt with the latest key that the topic announces, even if its file says an older one.
// The topic must not be running yet.
func Follow(topic *control.Topic, ring *keys.Ring) *Keys {
	k := &Keys{ring: ring}
	topic.Subscribe(k.apply)
	return k
}

// Settle is Follow for a stopped deployment, whose copy of the topic is whole. It fails if the ring lacks a key that was announced.
func Settle(ctx context.Context, tableCopy control.Copy, ring *keys.Ring) error {
	k := &Keys{ring: ring}
	return tableCopy.Deliver(ctx, k.apply)
}

func (k *Keys) apply(_ int64, c *proto.Control) error {
	if c.KeyUse == nil {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if c.KeyUse.InUse > k.use.InUse {
		k.use.InUse = c.KeyUse.InUse
		k.use.Since = c.KeyUse.Since
	}
	k.use.OldestNeeded = max(k.use.OldestNeeded, c.KeyUse.OldestNeeded)
	return k.adopt(k.ring)
}

// Use returns what the topic has said so far.
func (k *Keys) Use() proto.KeyUse {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.use
}

// Adopt has the ring take up a rotation. It refuses one that lacks a key which is still needed.
func (k *Keys) Adopt(next *keys.Ring) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.adopt(next)
}

// adopt needs k.mu held.
func (k *Keys) adopt(next *keys.Ring) error {
	return k.ring.Adopt(next.EncryptingWithAtLeast(int(k.use.InUse)), int(k.use.OldestNeeded))
}
