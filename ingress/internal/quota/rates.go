package quota

import (
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
)

// burst is how much unused rate an app may save up.
const burst = 10 * time.Second

// Rates holds apps to their points a second, of which each Ingress has an equal share.
type Rates struct {
	now       func() time.Time
	ingresses func() int
	accounts  perApp[account]
}

type account struct {
	mu sync.Mutex // guards paidUntil
	// paidUntil is when the points taken so far will have been paid for.
	paidUntil time.Time
}

// NewRates returns rates of which nothing is used. ingresses returns how many share them.
func NewRates(now func() time.Time, ingresses func() int) *Rates {
	return &Rates{now: now, ingresses: ingresses}
}

// Charge takes points out of an app's rate; with no points it only checks, and a rate of 0 is no limit. It lets in any number
// of points once the earlier ones are paid for. Until then it fails with a fault.Later of kind fault.OverLimit.
func (r *Rates) Charge(app string, rate int64, points int) error {
	if rate == 0 {
		return nil
	}
	a := r.accounts.of(app)
	now := r.now()
	a.mu.Lock()
	defer a.mu.Unlock()
	debt := a.paidUntil.Sub(now)
	if debt > 0 {
		return fault.Later{After: debt, Cause: fault.OverLimit.Errorf("this app is over its limit of %d points a second", rate)}
	}
	seconds := float64(points*r.ingresses()) / float64(rate)
	cost := time.Duration(seconds * float64(time.Second))
	a.paidUntil = now.Add(max(debt, -burst) + cost)
	return nil
}
