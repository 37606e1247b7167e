package peer

import (
	"context"
	"sync"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/proto"
)

// handleSearch is handle for a method that may take longer than a caller's patience, since a Directory first recalls series from
// the table. Until the first message of the reply it sends empty now and then.
func handleSearch[T any, M message[T]](p *Peers, mux *api.Mux, method string, empty proto.Message,
	serve func(ctx context.Context, request M, send sender) error,
) {
	handle(p, mux, method, func(ctx context.Context, request M, send sender) error {
		silent, cancel := context.WithCancel(ctx)
		var beats sync.WaitGroup
		beats.Go(func() {
			for wait.Sleep(silent, p.patience()/2) {
				if send(empty) != nil || send(nil) != nil { // the caller has left
					return
				}
			}
		})
		endSilence := func() {
			cancel()
			beats.Wait()
		}
		defer endSilence()
		return serve(ctx, request, func(m proto.Message) error {
			endSilence()
			return send(m)
		})
	})
}
