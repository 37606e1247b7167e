package erasure

import (
	"context"
	"errors"

	"github.com/weftdb/weft/internal/storage/log"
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
	var failures []error // one that fails must not hold up the others
	for _, e := range erasures {
		failures = append(failures, r.confirm(ctx, e, ends))
	}
	return errors.Join(failures...)
}

func (r *remover) confirm(ctx context.Context, e Erasure, ends log.Offsets) error {
	if err := r.verifier.checkRemoved(ctx, &e, ends); err != nil {
		return err
	}
	_, err := r.ledger.advance(ctx, e, receipt.Removed)
	return err
}
