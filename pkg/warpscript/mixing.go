package warpscript

import "math"

// admit returns a value as the series is to hold it. A series of longs that is given a double becomes one of doubles.
// If a value would have to be made up or rounded, admit returns an error and leaves the series as it was.
func (g *Series) admit(v Scalar) (Scalar, *Error) {
	switch {
	case g.Kind == Undefined:
		g.Kind = v.Kind
		return v, nil
	case g.Kind == v.Kind, g.Kind == String:
		return v.As(g.Kind), nil
	case g.Kind == Boolean && v.IsNumber() && (v.Float() == 0 || v.Float() == 1):
		return v.As(Boolean), nil
	}
	number := v.Number()
	switch {
	case g.Kind == Boolean || number.Kind == Undefined:
		return v, &Error{Message: "cannot put " + describe(v.Any()) + " into one series with " + g.Kind.String() + " values"}
	case g.Kind == number.Kind:
		return number, nil
	case g.Kind == Long:
		return number, g.widen()
	case !number.FitsDouble():
		return v, inexactLong(number)
	}
	return number.As(Double), nil
}

// widen makes doubles of a series of longs. They go into a new column, since views may share the old one.
func (g *Series) widen() *Error {
	doubles := make([]uint64, len(g.Bits), cap(g.Bits))
	for i := range doubles {
		long := g.Value(i)
		if !long.FitsDouble() {
			return inexactLong(long)
		}
		doubles[i] = math.Float64bits(long.Float())
	}
	g.Kind, g.Bits = Double, doubles
	return nil
}

func inexactLong(long Scalar) *Error {
	return &Error{Message: "cannot put the LONG " + long.As(String).Text + " into one series with DOUBLE values, since no DOUBLE equals it"}
}
