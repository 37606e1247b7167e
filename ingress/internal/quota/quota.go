// Package quota keeps count of how much each app has used of its limits, on points a second and on active series,
// as far as one Ingress can tell. Everything here is safe for concurrent use.
package quota

import (
	"sync"
)

// perApp holds a T for each app, made on first use. The zero value is empty.
type perApp[T any] struct{ values sync.Map }

func (p *perApp[T]) of(app string) *T {
	value, ok := p.values.Load(app)
	if !ok {
		value, _ = p.values.LoadOrStore(app, new(T))
	}
	return value.(*T)
}
