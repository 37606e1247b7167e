package server

import (
	"context"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/pkg/keys"
)

// ringInterval is how often the key ring's file is read again.
const ringInterval = 500 * time.Millisecond

// watchRing takes up rotations of the key ring. A file that is damaged, or not a rotation, leaves the keys as they are.
func (s *Server) watchRing(ctx context.Context, ring *keys.Ring) {
	logged := ""
	for wait.Sleep(ctx, ringInterval) {
		before := ring.Summary()
		err := s.reloadRing(ring)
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

func (s *Server) reloadRing(ring *keys.Ring) error {
	next, err := keys.LoadRing(s.Dir)
	if err != nil {
		return err
	}
	return ring.Adopt(next)
}
