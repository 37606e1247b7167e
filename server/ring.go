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
	for complaint := ""; wait.Sleep(ctx, ringInterval); {
		before := ring.Summary()
		next, err := keys.LoadRing(s.Dir)
		if err == nil {
			err = ring.Adopt(next)
		}
		switch {
		case err != nil && err.Error() != complaint:
			complaint = err.Error()
			s.Logger.Error("the key ring's file is ignored", "error", err)
		case err == nil && ring.Summary() != before:
			complaint = ""
			s.Logger.Info("the keys have changed", "keys", ring.Summary())
		}
	}
}
