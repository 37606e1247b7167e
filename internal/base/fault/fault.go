// Package fault sorts errors into the kinds that a caller treats differently.
// Test for one with errors.Is(err, fault.Invalid); make one with fault.Invalid.Errorf.
package fault

import (
	"fmt"
	"time"
)

// Kind is a class of errors.
type Kind string

const (
	// Invalid is a caller's mistake. Sending the same again fails again.
	Invalid Kind = "invalid"
	// Unprocessable is a query that is well formed, and cannot be answered on the data that it meets.
	Unprocessable Kind = "unprocessable"
	// Forbidden is a missing or insufficient credential.
	Forbidden Kind = "forbidden"
	// NotFound is a name that the caller gave, and that stands for nothing.
	NotFound Kind = "not found"
	// NotAllowed is an HTTP method that an endpoint does not take.
	NotAllowed Kind = "not allowed"
	// Conflict is work that something else got in the way of.
	Conflict Kind = "conflict"
	// TooLarge is a request past the size limit.
	TooLarge Kind = "too large"
	// Unsupported is a body of a type or an encoding that an endpoint does not take.
	Unsupported Kind = "unsupported"
	// TooSlow is a client that stopped sending.
	TooSlow Kind = "too slow"
	// OverLimit is an app that has used up what it may.
	OverLimit Kind = "over limit"
	// Unavailable may succeed when tried again.
	Unavailable Kind = "unavailable"
	// Corrupt is stored or logged bytes that cannot be read.
	Corrupt Kind = "corrupt"
	// Mismatch is a configuration that disagrees with the stored data.
	Mismatch Kind = "mismatch"
)

func (k Kind) Error() string { return string(k) }

// Errorf formats like fmt.Errorf and marks the result as being of kind k.
func (k Kind) Errorf(format string, args ...any) error {
	return &marked{kind: k, cause: fmt.Errorf(format, args...)}
}

// Later is an error that says when to try again.
type Later struct {
	Cause error
	After time.Duration
}

func (l Later) Error() string { return l.Cause.Error() }
func (l Later) Unwrap() error { return l.Cause }

type marked struct {
	kind  Kind
	cause error
}

func (m *marked) Error() string { return m.cause.Error() }

// Unwrap lists the kind first, so that errors.As finds the outermost one.
func (m *marked) Unwrap() []error { return []error{m.kind, m.cause} }
