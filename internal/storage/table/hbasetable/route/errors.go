package route

import (
	"errors"
	"strings"
)

// ErrNoTable means that HBase knows no region of the table.
var ErrNoTable = errors.New("no such table")

// passing is a failure after which the server is looked up again, and another attempt is made.
type passing struct{ error }

func (p passing) Unwrap() error { return p.error }

// Exception is what a server threw.
type Exception struct {
	// Class is without its package.
	Class string
	// Message is what stands before the stack trace.
	Message string
}

// NewException returns the exception of a class, with its package, whose text and stack trace are given.
func NewException(class, trace string) Exception {
	message, _, _ := strings.Cut(trace, "\n\t")
	message = strings.TrimPrefix(strings.TrimPrefix(message, class), ":")
	return Exception{Class: class[strings.LastIndexByte(class, '.')+1:], Message: strings.Join(strings.Fields(message), " ")}
}

func (e Exception) Error() string { return e.Class + ": " + e.Message }

// Threw reports whether err is an exception of a class, which is given without its package.
func Threw(err error, class string) bool {
	e, thrown := errors.AsType[Exception](err)
	return thrown && e.Class == class
}

// exceptionOf returns the exception that gohbase has put into an error's text, or else the error.
func exceptionOf(err error) error {
	_, text, thrown := strings.Cut(err.Error(), "HBase Java exception ")
	if !thrown {
		return err
	}
	class, trace, _ := strings.Cut(text, ":\n")
	return NewException(class, trace)
}

func mayPass(err error) bool {
	e, thrown := errors.AsType[Exception](err)
	if !thrown {
		return errors.As(err, new(passing))
	}
	switch e.Class {
	case "NotServingRegionException", "RegionMovedException", "RegionOpeningException", // a region on its way
		"RegionTooBusyException", "CallQueueTooBigException", "CallDroppedException", "RpcThrottlingException", "RetryImmediatelyException",
		"ServerNotRunningYetException", "PleaseHoldException", "MasterNotRunningException", // a backup master too
		"RegionServerStoppedException", "RegionServerAbortedException", "MasterStoppedException", "WALClosedException":
		return true
	default:
		return strings.Contains(e.Message, "Cannot append; log is closed")
	}
}
