package peer

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// The first byte of a frame's content. A reply is any number of messages, then an end or a failure.
const (
	frameMessage = 1
	frameEnd     = 2
	frameFailure = 3
)

// frames seals or opens the frames of one reply. Each is bound to the request and to its own place,
// so none can be replayed, dropped or moved.
type frames struct {
	ring    *keys.Ring
	request [sha256.Size]byte
	count   uint64
}

func framesOf(ring *keys.Ring, sealedRequest []byte) *frames {
	return &frames{ring: ring, request: sha256.Sum256(sealedRequest)}
}

func (f *frames) place() []byte {
	f.count++
	return binary.BigEndian.AppendUint64(f.request[:], f.count)
}

func (f *frames) write(w io.Writer, kind byte, m proto.Message) error {
	frame := f.ring.Seal(make([]byte, 4), keys.ForCall, proto.Append([]byte{kind}, m), f.place())
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	_, err := w.Write(frame)
	return err
}

// finish ends the reply with the outcome of the call.
func (f *frames) finish(w io.Writer, outcome error) error {
	if outcome == nil {
		return f.write(w, frameEnd, &proto.Empty{})
	}
	kind := fault.Unavailable
	errors.As(outcome, &kind)
	return f.write(w, frameFailure, &proto.Failure{Kind: string(kind), Message: outcome.Error()})
}

// read sets m to the next message, and reports whether there was one.
func (f *frames) read(r io.Reader, m proto.Message) (bool, error) {
	var size uint32
	var sealed bytes.Buffer // grows with what arrives, whatever the size claims
	var plain []byte
	err := binary.Read(r, binary.BigEndian, &size)
	if err == nil {
		_, err = io.CopyN(&sealed, r, int64(size))
	}
	if err == nil {
		plain, err = f.ring.Open(nil, keys.ForCall, sealed.Bytes(), f.place())
	}
	switch {
	case err != nil:
	case bytes.HasPrefix(plain, []byte{frameEnd}):
		return false, nil
	case bytes.HasPrefix(plain, []byte{frameMessage}):
		if err = proto.Unmarshal(plain[1:], m); err == nil {
			return true, nil
		}
	case bytes.HasPrefix(plain, []byte{frameFailure}):
		var failure proto.Failure
		if err = proto.Unmarshal(plain[1:], &failure); err == nil {
			return false, fault.Kind(failure.Kind).Errorf("%s", failure.Message)
		}
	default:
		err = fmt.Errorf("a frame of kind %x", plain[:min(1, len(plain))])
	}
	return false, fault.Unavailable.Errorf("its reply is cut short or damaged: %s", err)
}
