// Package backup writes a deployment's series, points and control records to one stream, and puts them back.
//
// A backup holds names and points rather than rows, so it restores into any layout. It is encrypted and
// authenticated, frame by frame, with the key ring of the deployment that it was taken from.
//
// A ledger is a stream of the same form, with only the control records that keep an older backup from bringing back what was
// erased or revoked. It is restored as a backup is, and before it.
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
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/frames"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// The header is the magic, the format in one byte, the key ring's fingerprint, and random characters that keep the
// frames of one backup from being taken for another's. A backup of format 1 holds only cells of that format.
const (
	magic          = "WEFTBAK"
	ledgerMagic    = "WEFTLDG" // in its place, for a ledger
	fingerprintLen = 16
	randomLen      = 16
	headerLen      = len(magic) + 1 + fingerprintLen + randomLen
)

const maxFrameBytes = 64 << 20

// The kinds of frame, in the order in which they come.
const (
	noFrame      = 0 // stands for the one before the first
	frameStart   = 1 // a proto.BackupStart
	frameControl = 2 // a proto.Control
	frameAnnex   = 5 // a proto.Annex, from format 2 on
	frameSeries  = 3 // a proto.BackedUp
	frameEnd     = 4 // a proto.BackupEnd
)

// writer writes the frames of a backup.
type writer struct {
	out    io.Writer
	stream frames.Stream
}

// newWriter writes the header, which starts with one of the magics.
func newWriter(out io.Writer, ring *keys.Ring, kind string, version format.Number) (*writer, error) {
	header := append([]byte(kind), byte(version))
	header = append(header, ring.Fingerprint()...)
	header = append(header, rand.Text()[:randomLen]...)
	if _, err := out.Write(header); err != nil {
		return nil, err
	}
	return &writer{out: out, stream: frames.Stream{Ring: ring, Purpose: keys.ForBackup, ID: header}}, nil
}

func (w *writer) write(kind byte, m proto.Message) error {
	return w.stream.Write(w.out, kind, s2.Encode(nil, proto.Append(nil, m)))
}

// read gives visit each frame of a backup, and fails unless it is whole. Damage is fault.Invalid, and says where it is.
func read(from io.Reader, ring *keys.Ring, visit func(kind byte, m proto.Message) error) error {
	in := bufio.NewReader(from)
	header, err := readHeader(in, ring)
	if err != nil {
		return err
	}
	return readFrames(in, ring, header, visit)
}

// readFrames is read for what follows the header.
func readFrames(in *bufio.Reader, ring *keys.Ring, header []byte, visit func(kind byte, m proto.Message) error) error {
	stream := frames.Stream{Ring: ring, Purpose: keys.ForBackup, ID: header}
	for last := byte(noFrame); last != frameEnd; {
		at := int64(headerLen) + stream.Bytes
		kind, payload, err := stream.Read(in)
		if errors.Is(err, keys.ErrRetired) {
			return fault.Invalid.Errorf("%v; give a %s from before that with --keyring", err, keys.RingFile)
		}
		if errors.Is(err, fault.Corrupt) {
			return damagedFrom(at, err)
		}
		if err != nil {
			return err
		}
		m, err := decode(kind, last, payload)
		if err != nil {
			return damagedFrom(at, err)
		}
		if err := visit(kind, m); err != nil {
			return err
		}
		last = kind
	}
	if _, err := in.Peek(1); err == nil {
		return fault.Invalid.Errorf("something follows the backup's end, at byte %d", int64(headerLen)+stream.Bytes)
	}
	return nil
}

func damagedFrom(offset int64, cause error) error {
	return fault.Invalid.Errorf("the backup cannot be read from byte %d on: %w", offset, cause)
}

// IsLedger reports whether a file that starts with some bytes is a ledger.
func IsLedger(start []byte) bool { return bytes.HasPrefix(start, []byte(ledgerMagic)) }

func formatOf(header []byte) format.Number { return format.Number(header[len(magic)]) }

// readHeader returns the header of a backup that this release can read with that ring.
func readHeader(in io.Reader, ring *keys.Ring) ([]byte, error) {
	header := make([]byte, headerLen)
	_, err := io.ReadFull(in, header)
	short := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if err != nil && !short {
		return nil, err
	}
	version := formatOf(header)
	fingerprint := header[len(magic)+1:][:fingerprintLen]
	switch {
	case short || (!bytes.HasPrefix(header, []byte(magic)) && !IsLedger(header)):
		return nil, fault.Invalid.Errorf("this is not a Weft backup")
	case version < format.One || version > format.Latest:
		return nil, fault.Invalid.Errorf("the backup has format %d, which this release cannot read", version)
	case string(fingerprint) != ring.Fingerprint():
		return nil, fault.Invalid.Errorf("the backup is encrypted with key ring %q, and this is %q; give its %s with --keyring",
			fingerprint, ring.Fingerprint(), keys.RingFile)
	}
	return header, nil
}

// decode returns the message of a frame that comes after one of kind last.
func decode(kind, last byte, payload []byte) (proto.Message, error) {
	m := newMessage(kind)
	size, _ := s2.DecodedLen(payload) // Decode reports what is wrong with it
	if m == nil || !mayFollow(kind, last) || size > maxFrameBytes {
		return nil, fmt.Errorf("a frame of kind %d and %d bytes does not belong there", kind, size)
	}
	plain, err := s2.Decode(nil, payload)
	if err != nil {
		return nil, err
	}
	return m, proto.Unmarshal(plain, m)
}

// newMessage returns an empty message for a kind of frame, or nil if there is no such kind.
func newMessage(kind byte) proto.Message {
	switch kind {
	case frameStart:
		return new(proto.BackupStart)
	case frameControl:
		return new(proto.Control)
	case frameAnnex:
		return new(proto.Annex)
	case frameSeries:
		return new(proto.BackedUp)
	case frameEnd:
		return new(proto.BackupEnd)
	default:
		return nil
	}
}

func mayFollow(kind, last byte) bool {
	if last == noFrame {
		return kind == frameStart
	}
	order := []byte{frameStart, frameControl, frameAnnex, frameSeries, frameEnd}
	return kind != frameStart && bytes.IndexByte(order, kind) >= bytes.IndexByte(order, last)
}

// summarize adds to a summary what a frame says of the whole backup.
func summarize(s *contract.BackupSummary, m proto.Message) {
	switch m := m.(type) {
	case *proto.BackupStart:
		s.Time = m.Time
	case *proto.BackupEnd:
		s.Series = m.Series
		s.Points = m.Points
		s.Gaps = m.GetGaps()
	}
}

// Gap is times of a series in which a backup may lack points, since they were damaged when it was taken.
type Gap struct {
	Series gts.Series
	Span   gts.Span
	Cause  string
}

// Check reads a whole backup, and gives visit each of its gaps.
func Check(from io.Reader, ring *keys.Ring, visit func(Gap) error) (contract.BackupSummary, error) {
	var summary contract.BackupSummary
	err := read(from, ring, func(_ byte, m proto.Message) error {
		summarize(&summary, m)
		if frame, ofSeries := m.(*proto.BackedUp); ofSeries {
			return eachGap(frame, visit)
		}
		return nil
	})
	return summary, err
}

func eachGap(frame *proto.BackedUp, visit func(Gap) error) error {
	for _, backedUp := range frame.Series {
		for _, gap := range backedUp.Gaps {
			s, err := seriesOf(backedUp)
			if err != nil {
				return err
			}
			if err := visit(Gap{Series: s.Series, Span: gts.Span{First: gap.First, Last: gap.Last}, Cause: gap.Cause}); err != nil {
				return err
			}
		}
	}
	return nil
}

func seriesOf(backedUp *proto.BackedUpSeries) (*record.Series, error) {
	if backedUp.Series == nil {
		return nil, fault.Invalid.Errorf("the backup holds points without a series")
	}
	return record.SeriesOf(backedUp.Series)
}

// Reseal copies a backup, encrypting it with another deployment's key ring. The copy carries the key of the
// old ring's ids and digests, without which its erasures could not tell their series.
func Reseal(out io.Writer, to *keys.Ring, from io.Reader, ring *keys.Ring) error {
	in := bufio.NewReader(from)
	header, err := readHeader(in, ring)
	if err != nil {
		return err
	}
	w, err := newWriter(out, to, string(header[:len(magic)]), formatOf(header))
	if err != nil {
		return err
	}
	isOtherRing := to.Fingerprint() != ring.Fingerprint() // and not the same before a key was retired
	return readFrames(in, ring, header, func(kind byte, m proto.Message) error {
		if start, isStart := m.(*proto.BackupStart); isStart && isOtherRing && start.KeyFingerprint == ring.Fingerprint() {
			start.Identity = ring.Identity()
		}
		return w.write(kind, m)
	})
}
