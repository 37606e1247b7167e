package store

// settleBytes is how much must have arrived before a partition that has gone quiet is worth settling.
// A trickle is left to the flush age, which makes larger cells of it.
const settleBytes = 64 << 10

// bulkLoad notices that many points have arrived and that no more come. It is for one goroutine.
type bulkLoad struct {
	// The bytes that had been received at the last look, and at the end of the last load.
	atLastLook, atLastEnd int64
}

// hasEnded is called at intervals with the bytes received so far. It reports each load once, after a whole interval of quiet.
func (b *bulkLoad) hasEnded(received int64) bool {
	quiet := received == b.atLastLook
	b.atLastLook = received
	if !quiet || received-b.atLastEnd < settleBytes {
		return false
	}
	b.atLastEnd = received
	return true
}

// settle flushes, packs and trims at once if a bulk load has ended, rather than over the next hour. One goroutine calls it.
func (c *consumer) settle() error {
	if !c.bulkLoad.hasEnded(c.applier.receivedBytes.Load()) {
		return nil
	}
	if err := c.persist(func() error { return c.flushAll(c.ctx, c.packPacer) }); err != nil {
		return err
	}
	if err := c.packer.packDirty(c.ctx, c.packPacer); err != nil {
		c.reportUpkeepFailure(err)
	}
	return c.commit()
}
