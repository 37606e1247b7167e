// Package wrapper reads and writes Warp 10's wrappers: a series' name and its points, in one run of bytes.
// docs/formats.md has the layout.
//
//	var e wrapper.Encoder
//	e.Add(&point)
//	w := wrapper.Wrapper{Class: "temp", Count: e.Count(), Encoded: e.Bytes()}
//	text := wrapper.Text().EncodeToString(w.Append(nil))
//
//	w, err := wrapper.Parse(data, wrapper.Limit(1<<20))
//	err = w.Points(&points, wrapper.Limit(1<<20))
//
// Nothing here is safe for concurrent use unless it is only read.
package wrapper

import (
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/weftdb/weft/internal/base/warpenc"
	"github.com/weftdb/weft/pkg/gts"
)

// Wrapper is a wrapper whose points are not yet decoded.
type Wrapper struct {
	Class                               string
	Labels, Attributes                  gts.Labels
	ClassID, LabelsID, LastActivity     int64
	LastBucket, BucketSpan, BucketCount int64
	// Base is the time that the points may count from.
	Base int64
	// Count is the number of points that it claims, unless Uncounted. Reading does not rely on it.
	Count     int64
	Uncounted bool
	// Encoded is the points, as an Encoder wrote them and then through gzip Passes times.
	Encoded []byte
	Passes  int
}

// Encoder writes the points of a wrapper.
type Encoder = gts.WrapperEncoder

// Append appends the wrapper's bytes. Equal wrappers give equal bytes.
func (w *Wrapper) Append(dst []byte) []byte {
	s := warpenc.NewStruct(dst)
	if w.hasMetadata() {
		s.Nested(warpenc.FieldMetadata, w.appendMetadata)
	}
	s.LongUnlessZero(warpenc.FieldLastBucket, w.LastBucket)
	s.LongUnlessZero(warpenc.FieldBucketSpan, w.BucketSpan)
	s.LongUnlessZero(warpenc.FieldBucketCount, w.BucketCount)
	s.LongUnlessZero(warpenc.FieldBase, w.Base)
	s.Points(warpenc.Points{Encoded: w.Encoded, Passes: w.Passes, Count: w.Count, Uncounted: w.Uncounted})
	return s.End()
}

func (w *Wrapper) hasMetadata() bool {
	hasName := w.Class != "" || len(w.Labels) > 0 || len(w.Attributes) > 0
	return hasName || w.ClassID != 0 || w.LabelsID != 0 || w.LastActivity != 0
}

func (w *Wrapper) appendMetadata(dst []byte) []byte {
	s := warpenc.NewStruct(dst)
	s.Text(warpenc.FieldClass, w.Class)
	s.Map(warpenc.FieldLabels, w.Labels.Flat())
	s.Long(warpenc.FieldClassID, w.ClassID)
	s.Long(warpenc.FieldLabelsID, w.LabelsID)
	s.Map(warpenc.FieldAttributes, w.Attributes.Flat())
	s.LongUnlessZero(warpenc.FieldLastActivity, w.LastActivity)
	return s.End()
}

// Text returns the base64 in which wrappers are written as text, called OPB64 as it preserves the order of the bytes.
func Text() *base64.Encoding {
	return base64.NewEncoding(".0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz").WithPadding(base64.NoPadding)
}

// Budget is asked, as a read goes on, whether it may hold that many bytes in all. Its error ends the read.
type Budget func(bytes int) error

// ErrTooLarge is the error of a Limit.
var ErrTooLarge = errors.New("the wrapper is too large once unpacked")

// Limit returns a budget of a fixed size.
func Limit(most int) Budget {
	return func(bytes int) error {
		if bytes > most {
			return fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, most)
		}
		return nil
	}
}

// MaxValueBytes is the longest string or binary value that gts.Points can hold.
const MaxValueBytes = 1<<24 - 1

// pointBytes is the most that a point takes in gts.Points, beside its text.
const pointBytes = 33

// Each calls visit for each point, in order. It may not keep the point, but may keep its bytes. The budget is
// asked as if the points were kept, and each text apart.
func (w *Wrapper) Each(budget Budget, visit func(*gts.Point) error) error {
	encoded, held, err := w.inflated(budget)
	if err != nil {
		return err
	}
	return Decode(encoded, w.Base, func(p *gts.Point) error {
		held += pointBytes + len(p.Bytes)
		if err := budget(held); err != nil {
			return err
		}
		return visit(p)
	})
}

// Points appends the points to dst.
func (w *Wrapper) Points(dst *gts.Points, budget Budget) error {
	return w.Each(budget, func(p *gts.Point) error {
		if len(p.Bytes) > MaxValueBytes {
			return fmt.Errorf("%w: a value has %d bytes, and the limit is %d", ErrTooLarge, len(p.Bytes), MaxValueBytes)
		}
		dst.Append(p)
		return nil
	})
}
