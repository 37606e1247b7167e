// Package format says which format a deployment writes.
//
// A release reads every format up to Latest. It writes the one that the deployment records, which is raised only once
// every daemon can read the next. docs/formats.md gives the layouts.
package format

import (
	"sync/atomic"

	"github.com/weftdb/weft/internal/base/fault"
)

// Number is a format of the table, the log and the calls between daemons, as a whole.
type Number int32

// The formats.
const (
	One    Number = 1
	Two    Number = 2
	Latest        = Two
)

// InUse is the format that a deployment writes. It only ever rises, and is safe for concurrent use.
// A nil InUse is at Latest, and the zero value at One.
type InUse struct{ raisedTo atomic.Int32 }

// At returns an InUse that starts at a format.
func At(n Number) *InUse {
	f := new(InUse)
	f.Raise(n)
	return f
}

// Get returns the format to write now.
func (f *InUse) Get() Number {
	if f == nil {
		return Latest
	}
	return max(One, Number(f.raisedTo.Load()))
}

// Raise has n written from now on, unless a later format is already.
func (f *InUse) Raise(n Number) {
	for {
		old := f.raisedTo.Load()
		if int32(n) <= old || f.raisedTo.CompareAndSwap(old, int32(n)) {
			return
		}
	}
}

// Require fails with fault.Conflict while a format before n is written. what names the work that must wait, such as "an erasure".
func (f *InUse) Require(n Number, what string) error {
	if now := f.Get(); now < n {
		return fault.Conflict.Errorf("%s needs format %d, and the cluster is at %d; finish the upgrade: replace every daemon, "+
			"then run weft upgrade", what, n, now)
	}
	return nil
}
