package peer

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/frames"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// The kinds of frame. A reply is any number of messages, then an end or a failure.
const (
	frameMessage = 1
	frameEnd     = 2
	frameFailure = 3
)

// replyStream is the frames of one reply, bound to its request.
type replyStream struct{ frames.Stream }

func replyTo(ring *keys.Ring, sealedRequest []byte) *replyStream {
	digest := sha256.Sum256(sealedRequest)
	return &replyStream{frames.Stream{Ring: ring, Purpose: keys.ForCall, ID: digest[:]}}
}

func (s *replyStream) write(w io.Writer, kind byte, m proto.Message) error {
	return s.Write(w, kind, proto.Append(nil, m))
}

// finish ends the reply with the outcome of the call.
func (s *replyStream) finish(w io.Writer, outcome error) error {
	if outcome == nil {
		return s.Write(w, frameEnd, nil)
	}
	kind := fault.Unavailable
	errors.As(outcome, &kind)
	return s.write(w, frameFailure, &proto.Failure{Kind: string(kind), Message: outcome.Error()})
}

// read sets m to the next message, and reports whether there was one.
func (s *replyStream) read(r io.Reader, m proto.Message) (bool, error) {
	kind, payload, err := s.Read(r)
	switch {
	case err != nil:
	case kind == frameEnd:
		return false, nil
	case kind == frameMessage:
		if err = proto.Unmarshal(payload, m); err == nil {
			return true, nil
		}
	case kind == frameFailure:
		var failure proto.Failure
		if err = proto.Unmarshal(payload, &failure); err == nil {
			return false, fault.Kind(failure.Kind).Errorf("%s", failure.Message)
		}
	default:
		err = fmt.Errorf("a frame of kind %d", kind)
	}
	return false, fault.Unavailable.Errorf("its reply is cut short or damaged: %s", err)
}
