package erasure

import (
	"context"
	"errors"

	"github.com/weftdb/weft/internal/wire/receipt"
)

// remover is the Driver's stage from hidden to removed.
type remover struct {
	ledger     *Ledger
	stragglers *stragglers
	settler    *settler
	verifier   *verifier
}

// pass has some erasures swept, and enters as removed those of which a scan then finds nothing.
func (r *remover) pass(ctx context.Context, erasures []Erasure) error {
	if len(erasures) == 0 {
		return nil
	}
	// The stragglers first, so that the sweep and the scan cover their deletes too.
	if err := r.stragglers.catch(ctx, erasures); err != nil {
		return err
	}
	ends, err := r.settler.sweep(ctx, erasures)
	if err != nil {
		return err
	}
	removed, err := r.verifier.removedOf(ctx, erasures, ends)
	return errors.Join(err, r.ledger.advanceAll(ctx, removed, receipt.Removed))
}
