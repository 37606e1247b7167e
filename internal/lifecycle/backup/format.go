// Package backup writes a deployment's series, points and control records to one stream, and puts them back.
//
// A backup holds names and points rather than rows, so it restores into any layout. It is encrypted and
// authenticated, frame by frame, with the key ring of the deployment that it was taken from.
package backup

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/frames"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const (
	magic          = "WEFTBAK"
	format         = 1
	fingerprintLen = 16
	headerLen      = len(magic) + 1 + fingerprintLen + 16
	maxFrameBytes  = 64 << 20
)

// The kinds of frame, in the order in which they come.
const (
	frameStart   = 1 // a proto.BackupStart
	frameControl = 2 // a proto.Control
	frameSeries  = 3 // a proto.BackedUp
	frameEnd     = 4 // a proto.BackupEnd
)

type writer struct {
	out    io.Writer
	stream frames.Stream
}

func newWriter(out io.Writer, ring *keys.Ring) (*writer, error) {
	header := append(append([]byte(magic), format), ring.Fingerprint()+rand.Text()[:16]...)
	_, err := out.Write(header)
	return &writer{out, frames.Stream{Ring: ring, Purpose: keys.ForBackup, ID: header}}, err
}

func (w *writer) write(kind byte, m proto.Message) error {
	return w.stream.Write(w.out, kind, s2.Encode(nil, proto.Append(nil, m)))
}

// read gives visit each frame of a backup, and fails unless it is whole. Its errors say where.
func read(from io.Reader, ring *keys.Ring, visit func(kind byte, m proto.Message) error) error {
	in, header := bufio.NewReader(from), make([]byte, headerLen)
	_, err := io.ReadFull(in, header)
	fingerprint := header[len(magic)+1:][:fingerprintLen]
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return err
	case err != nil || !bytes.HasPrefix(header, []byte(magic)):
		return fault.Invalid.Errorf("this is not a Weft backup")
	case header[len(magic)] != format:
		return fault.Invalid.Errorf("the backup has format %d, which this release cannot read", header[len(magic)])
	case string(fingerprint) != ring.Fingerprint():
		return fault.Invalid.Errorf("the backup is encrypted with key ring %q, and this is %q; give its %s with --keyring", fingerprint, ring.Fingerprint(), keys.RingFile)
	}

	stream := frames.Stream{Ring: ring, Purpose: keys.ForBackup, ID: header}
	for last := byte(0); last != frameEnd; {
		at := int64(headerLen) + stream.Bytes
		kind, payload, err := stream.Read(in)
		if err != nil && !errors.Is(err, fault.Corrupt) {
			return err
		}
		var m proto.Message
		if err == nil {
			m, err = decode(kind, last, payload)
		}
		if err != nil {
			return fault.Invalid.Errorf("the backup cannot be read from byte %d on: %w", at, err)
		} else if err := visit(kind, m); err != nil {
			return err
		}
		last = kind
	}
	if _, err := in.Peek(1); err == nil {
		return fault.Invalid.Errorf("something follows the backup's end, at byte %d", int64(headerLen)+stream.Bytes)
	}
	return nil
}

func decode(kind, last byte, payload []byte) (proto.Message, error) {
	m := map[byte]proto.Message{
		frameStart: new(proto.BackupStart), frameControl: new(proto.Control), frameSeries: new(proto.BackedUp), frameEnd: new(proto.BackupEnd),
	}[kind]
	if size, _ := s2.DecodedLen(payload); m == nil || kind < last || (last == 0) != (kind == frameStart) || size > maxFrameBytes {
		return nil, fmt.Errorf("a frame of kind %d and %d bytes does not belong there", kind, size)
	}
	plain, err := s2.Decode(nil, payload)
	if err != nil {
		return nil, err
	}
	return m, proto.Unmarshal(plain, m)
}

// Summary describes a backup.
type Summary struct {
	// Time is when it was begun, in milliseconds.
	Time   int64 `json:"time"`
	Series int64 `json:"series"`
	Points int64 `json:"points"`
}

func (s *Summary) note(m proto.Message) {
	switch m := m.(type) {
	case *proto.BackupStart:
		s.Time = m.Time
	case *proto.BackupEnd:
		s.Series, s.Points = m.Series, m.Points
	}
}

// Check reads a whole backup.
func Check(from io.Reader, ring *keys.Ring) (s Summary, err error) {
	err = read(from, ring, func(_ byte, m proto.Message) error { s.note(m); return nil })
	return s, err
}

// Reseal copies a backup, encrypting it with another deployment's key ring. The copy carries the key of the
// old ring's ids and digests, without which its erasures could not tell their series.
func Reseal(out io.Writer, to *keys.Ring, from io.Reader, ring *keys.Ring) error {
	w, err := newWriter(out, to)
	if err != nil {
		return err
	}
	return read(from, ring, func(kind byte, m proto.Message) error {
		if start, isStart := m.(*proto.BackupStart); isStart && start.KeyFingerprint == ring.Fingerprint() {
			start.Identity = ring.Identity()
		}
		return w.write(kind, m)
	})
}
