package directory

import (
	"sync"
	"time"
)

// delaySteps is in how many steps a delay moves an offset on, within its length.
const delaySteps = 4

// delay holds rising offsets back for a time. It is safe for concurrent use.
type delay struct {
	length time.Duration
	now    func() time.Time

	mu      sync.Mutex // guards the fields below
	waiting []timedOffset
	passed  int64
}

type timedOffset struct {
	offset int64
	at     time.Time
}

// pass takes the latest offset, and returns one that it was given at least the length ago, or 0.
func (d *delay) pass(offset int64) int64 {
	now := d.now()
	d.mu.Lock()
	defer d.mu.Unlock()
	if n := len(d.waiting); n == 0 || now.Sub(d.waiting[n-1].at) >= d.length/delaySteps {
		d.waiting = append(d.waiting, timedOffset{offset: offset, at: now})
	}
	for len(d.waiting) > 0 && now.Sub(d.waiting[0].at) >= d.length {
		d.passed = d.waiting[0].offset
		d.waiting = d.waiting[1:]
	}
	return d.passed
}
