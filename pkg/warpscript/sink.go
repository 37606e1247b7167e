package warpscript

import "context"

// A FETCH whose result is about to be reduced need not hold its points. It asks SinkAhead, gives the points to the Sink as
// they are read, and pushes a Sunk in place of its list. The statements after it run as ever, and the function that the Sink
// is from finds its result in the Sunk.

// Sink makes of fetched series what one call of a function would.
type Sink interface {
	// NewDrain returns a Drain for one goroutine. Other goroutines use the stack meanwhile, so the Drain may do so only
	// within use, which returns the error that ends work.
	NewDrain(use func(work func(*Stack)) *Error) Drain
}

// Drain reduces one series after another.
type Drain interface {
	// Take takes some points, which are sorted, older than those before them, and of the same kind.
	// They are valid during the call, and are not changed. The error is a fatal one.
	Take(piece *Series) *Error
	// Finish gives g, which has no points, the result for the pieces since Reset. There may have been none.
	// The error is a fatal one, or else the one with which the function is to fail.
	Finish(g *Series) *Error
	// Reset begins a series.
	Reset()
	// Uncharged returns the bytes that it has allocated since the last call, beyond those that it has told the stack of.
	Uncharged() int
}

// Sunk stands on the stack for a list of series that have gone through a Sink. Only a script that runs out of time or memory
// before the Sink's function can get hold of one.
type Sunk struct {
	// Results has a *Series for each of them.
	Results []any
	// Failure is the first series' that had one.
	Failure *Error

	// ctx is that of the FETCH. A script that was stopped on its way to the Sink's function can only go on under another.
	ctx context.Context
}

// Awaits reports whether the running function is the call that the Sink was made for.
func (k *Sunk) Awaits(s *Stack) bool { return k.ctx == s.ctx }

// TypeName implements Object.
func (*Sunk) TypeName() string { return "SUNK" }

// Memory implements Sized.
func (k *Sunk) Memory() (int, []any) { return itemBytes * cap(k.Results), k.Results }

// Result returns the list that the Sink has made, or fails the function that is running as the Sink has.
func (k *Sunk) Result() *List {
	if k.Failure != nil {
		panic(&Error{Message: k.Failure.Message, Cause: k.Failure.Cause})
	}
	return NewList(k.Results...)
}

// SinkAhead returns the Sink that is sure to be the only use of k, if the running function now pushes that and ends.
// Otherwise it returns nil. The function must not have run a macro or a text.
func (s *Stack) SinkAhead(k *Sunk) (sink Sink) {
	k.ctx = s.ctx
	rehearsal := s.newRehearsal()
	failure := rehearsal.Catch(func() {
		rehearsal.Push(k)
		if f := rehearsal.rehearse(s.upcoming(rehearsal)); f != nil && f.Sink != nil {
			sink = f.Sink(rehearsal, k)
		}
	})
	if failure != nil { // which the script will meet itself
		return nil
	}
	return sink
}
