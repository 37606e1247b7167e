package server

import (
	"context"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/lifecycle/reseal"
	"github.com/weftdb/weft/pkg/keys"
)

// ringInterval is how often the key ring's file is read again.
const ringInterval = 500 * time.Millisecond

// watchRing takes up rotations of the key ring. A file that is damaged, or not a rotation, leaves the keys as they are.
func (s *Server) watchRing(ctx context.Context, ring *keys.Ring, inUse *reseal.Keys) {
	logged := ""
	for wait.Sleep(ctx, ringInterval) {
		before := ring.Summary()
		err := s.reloadRing(inUse)
		switch {
		case err != nil && err.Error() != logged:
			logged = err.Error()
			s.Logger.Error("the key ring's file is ignored", "error", err)
		case err == nil && ring.Summary() != before:
			logged = ""
			s.Logger.Info("the keys have changed", "keys", ring.Summary())
		}
	}
}

func (s *Server) reloadRing(inUse *reseal.Keys) error {
	next, err := keys.LoadRing(s.Dir)
	if err != nil {
		return err
	}
	return inUse.Adopt(next)
}

// withSettledKey holds a role that encrypts back until the control topic has been read, if the ring has a key that is not in use yet.
// Its file may have missed the activation, and the older key be given up already.
func (a *assembly) withSettledKey(run func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if held := a.deployment.Ring.EncryptionKeys(); held.Active < held.Newest {
			_ = wait.Retry(ctx, func(error) bool { return true }, a.topic.Ready) // it fails only once ctx has ended, which run sees too
		}
		return run(ctx)
	}
}
