package opentsdb

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/weftdb/weft/pkg/gts"
)

const (
	// PutReaderBytes is the memory that a PutReader holds.
	PutReaderBytes = 64 << 10
	// plainBytes is the size up to which a point is sure to be read as Plain, if it is.
	plainBytes = 4 << 10
)

// PutVisitor is shown each point of a body, in one of two forms.
type PutVisitor interface {
	VisitPlain(*Plain) error
	VisitDatapoint(*Datapoint) error
}

// PutReader reads bodies of /api/put, one at a time. The zero value is ready, and keeps its memory from one to the next.
type PutReader struct {
	buffer []byte
	// rest is what is not read yet of buffer, and offset is how much of the body came before it.
	rest   []byte
	offset int64
	body   io.Reader
	err    error // that body has ended with
	point  Plain
}

// Each visits the points of a body, which is one or an array, with memory for one at a time.
// From the first that is not Plain on, they are Datapoints.
func (r *PutReader) Each(body io.Reader, visitor PutVisitor) error {
	if r.buffer == nil {
		r.buffer = make([]byte, PutReaderBytes)
	}
	r.body = body
	defer func() { *r = PutReader{buffer: r.buffer} }()

	r.fill()
	if end := r.point.read(r.rest, 0); r.endsAt(end) {
		return r.visitPlain(visitor, end)
	}
	for separator := byte('['); ; separator = ',' {
		r.fill()
		at := skipSpace(r.rest, 0)
		if r.offset > 0 && r.endsAt(expect(r.rest, at, ']')) {
			return nil
		}
		end := r.point.read(r.rest, expect(r.rest, at, separator))
		if end == notPlain {
			return r.decodeRest(visitor)
		}
		if err := r.visitPlain(visitor, end); err != nil {
			return err
		}
	}
}

// fill reads more of the body, if little is at hand.
func (r *PutReader) fill() {
	if len(r.rest) >= plainBytes || r.err != nil {
		return
	}
	r.point.Tags = nil // which lie in the buffer
	n := copy(r.buffer, r.rest)
	for n < len(r.buffer) && r.err == nil {
		var more int
		more, r.err = r.body.Read(r.buffer[n:])
		n += more
	}
	r.rest = r.buffer[:n]
}

// endsAt reports whether it is certain that the body has only blanks from an index of rest on.
func (r *PutReader) endsAt(at int) bool {
	return skipSpace(r.rest, at) == len(r.rest) && errors.Is(r.err, io.EOF)
}

func (r *PutReader) visitPlain(visitor PutVisitor, end int) error {
	r.rest = r.rest[end:]
	r.offset += int64(end)
	return badJSON(r.offset, visitor.VisitPlain(&r.point))
}

// decodeRest leaves what has not been visited to encoding/json.
func (r *PutReader) decodeRest(visitor PutVisitor) error {
	unread := r.body
	if r.err != nil {
		unread = failingReader{r.err}
	}
	rest := io.MultiReader(bytes.NewReader(r.rest), unread)
	if r.offset == 0 {
		return decodePoints(rest, 0, visitor.VisitDatapoint)
	}

	// A decoder cannot start within an array, so it gets the start of one, with a point that stands for those visited.
	const start = "[{}"
	isStandIn := true
	return decodePoints(io.MultiReader(bytes.NewReader([]byte(start)), rest), r.offset-int64(len(start)), func(d *Datapoint) error {
		if isStandIn {
			isStandIn = false
			return nil
		}
		return visitor.VisitDatapoint(d)
	})
}

type failingReader struct{ err error }

func (f failingReader) Read([]byte) (int, error) { return 0, f.err }

// decodePoints is PutReader.Each by encoding/json alone. Its errors add offset to their places.
func decodePoints(body io.Reader, offset int64, visit func(*Datapoint) error) error {
	decoder, in := newDecoder(body)
	readOne := func() error {
		in.left = gts.MaxLineBytes
		if !decoder.More() {
			return errors.New("no datapoints found in content")
		}
		var d Datapoint
		if err := decoder.Decode(&d); err != nil {
			return err
		}
		return visit(&d)
	}
	err := oneOrArray(decoder, readOne)
	if err == nil {
		err = expectEnd(decoder)
	}
	return badJSON(offset+decoder.InputOffset(), err)
}

// oneOrArray calls read for the next value or, if that is an array, for each of its elements and at least once.
func oneOrArray(decoder *json.Decoder, read func() error) error {
	if !startsArray(decoder) {
		return read()
	}
	for {
		if err := read(); err != nil {
			return err
		}
		if !decoder.More() {
			_, err := decoder.Token()
			return err
		}
	}
}

// startsArray passes over the bracket that opens an array, if one comes next.
func startsArray(decoder *json.Decoder) bool {
	decoder.More() // reads up to the first byte that is no blank
	first := make([]byte, 1)
	if _, err := decoder.Buffered().Read(first); err != nil || first[0] != '[' {
		return false
	}
	_, err := decoder.Token()
	return err == nil
}
