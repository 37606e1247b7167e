package peer

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"iter"
	"net/http"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/frames"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Unlike other requests, one to an Ingress may be of any size. Its body is a nonce and then sealed frames: a head, any number
// of pages, and an end, without which the Ingress stores nothing. The frames are bound to the method, to one run
// of the Ingress and to the nonce, and so is the reply, which is one message.
const (
	writeNonceBytes = 16
	// writePageBytes is about the size at which a page is sent.
	writePageBytes = 256 << 10
	// writeFrameBytes bounds the message in one frame, and sealedFrameBytes the frame.
	writeFrameBytes  = 8 << 20
	sealedFrameBytes = writeFrameBytes + 1<<10
)

// writeFrames returns the frames of the request with a nonce, to one run of a daemon.
func writeFrames(ring *keys.Ring, method, daemon string, nonce []byte) *frames.Stream {
	return &frames.Stream{Ring: ring, Purpose: keys.ForCall, ID: append(addressed(method, daemon), nonce...)}
}

// writeCall is a request to an Ingress, as the caller has it.
type writeCall struct {
	method string
	head   *proto.WriteRequest
	// series may be nil. It is gone through once for each attempt.
	series iter.Seq[*proto.WrittenSeries]
}

// write makes a call to an Ingress, and waits for as long as that is up. If the Ingress refuses, it returns that error as it was.
func (p *Peers) write(ctx context.Context, c writeCall) (*proto.WriteReply, error) {
	var reply proto.WriteReply
	ingress := anyIngress()
	ingress.reads = format.Two
	err := p.try(ctx, ingress, func(to *peer) error { return p.writeTo(ctx, to, c, &reply) })
	if err != nil {
		return nil, err
	}
	return &reply, failureIn(&reply)
}

func (p *Peers) writeTo(ctx context.Context, to *peer, c writeCall, reply *proto.WriteReply) error {
	ctx, cancel := to.while(ctx)
	defer cancel(nil)
	nonce := make([]byte, writeNonceBytes)
	_, _ = rand.Read(nonce) // it cannot fail
	stream := writeFrames(p.ring, c.method, to.ID, nonce)
	id := stream.ID

	body, pipe := io.Pipe()
	sent := make(chan error)
	go func() {
		err := c.send(pipe, nonce, stream)
		pipe.CloseWithError(err)
		sent <- err
	}()
	callErr := p.exchange(ctx, to, c.method, body, id, reply)
	_ = body.Close() // which ends a send that nobody reads any more
	sendErr := <-sent

	switch {
	case errors.Is(sendErr, fault.TooLarge):
		return final{sendErr}
	case callErr != nil:
		return writeFailure(to, callErr)
	default:
		return nil
	}
}

// exchange posts the body of the request with some id, and reads its reply.
func (p *Peers) exchange(ctx context.Context, to *peer, method string, body io.Reader, id []byte, reply *proto.WriteReply) error {
	response, err := post(ctx, p.writes, to, method, body)
	if err != nil {
		return err
	}
	defer response.Close()

	answer := bufio.NewReader(response)
	found, err := replyTo(p.ring, id).read(answer, reply)
	if err != nil {
		return err
	}
	if !found {
		return errors.New("its reply is empty")
	}
	_, _ = answer.Peek(1) // reading the end lets the connection be used again
	return nil
}

// send writes the body of the request.
func (c writeCall) send(to io.Writer, nonce []byte, stream *frames.Stream) error {
	w := bufio.NewWriter(to) // so that a small request is one write
	_, _ = w.Write(nonce)    // Flush tells
	if err := sendFrame(w, stream, c.head); err != nil {
		return err
	}
	if c.series != nil {
		if err := sendPages(w, stream, c.series); err != nil {
			return err
		}
	}
	if err := stream.Write(w, frameEnd, nil); err != nil {
		return err
	}
	return w.Flush()
}

func sendPages(w io.Writer, stream *frames.Stream, all iter.Seq[*proto.WrittenSeries]) error {
	var page proto.WritePage
	size := 0
	for series := range all {
		page.Series = append(page.Series, series)
		size += sizeOf(series)
		if size < writePageBytes {
			continue
		}
		if err := sendFrame(w, stream, &page); err != nil {
			return err
		}
		page.Series = page.Series[:0]
		size = 0
	}
	return sendFrame(w, stream, &page)
}

// sendFrame refuses a message that an Ingress would not read. Only a name, a value or a text far past its own limit makes one.
func sendFrame(w io.Writer, stream *frames.Stream, m proto.Message) error {
	payload := proto.Append(nil, m)
	if len(payload) > writeFrameBytes {
		return fault.TooLarge.Errorf("a name, a value or a text is larger than the limit of %d bytes", writeFrameBytes)
	}
	return stream.Write(w, frameMessage, payload)
}

// writeRequest is a request to an Ingress, while the Ingress reads it.
type writeRequest struct {
	head   proto.WriteRequest
	body   io.Reader
	stream *frames.Stream
}

// next sets m to the message in the next frame, or reports that the request has ended as it should.
func (r *writeRequest) next(m proto.Message) (ended bool, err error) {
	kind, payload, err := r.stream.Read(io.LimitReader(r.body, sealedFrameBytes))
	if err != nil {
		return false, err
	}
	if kind == frameEnd {
		_, _ = io.Copy(io.Discard, r.body) // only past the body's end does net/http notice a caller that hangs up
		return true, nil
	}
	return false, proto.Unmarshal(payload, m)
}

// series gives the series of the pages as they arrive, and then an error unless the request is whole. It can be used once.
func (r *writeRequest) series(yield func(*proto.WrittenSeries, error) bool) {
	for {
		var page proto.WritePage
		ended, err := r.next(&page)
		if err != nil {
			yield(nil, fault.Unavailable.Errorf("the call is cut short or damaged: %s", err))
			return
		}
		if ended {
			return
		}
		for _, series := range page.Series {
			if !yield(series, nil) {
				return
			}
		}
	}
}

// readWriteRequest reads a request up to the end of its head.
func (p *Peers) readWriteRequest(method string, body io.Reader) (*writeRequest, error) {
	nonce := make([]byte, writeNonceBytes)
	if _, err := io.ReadFull(body, nonce); err != nil {
		return nil, err
	}
	r := &writeRequest{body: body, stream: writeFrames(p.ring, method, p.id, nonce)}
	ended, err := r.next(&r.head)
	if ended {
		return nil, errors.New("the call has no head")
	}
	return r, err
}

// writeHandler serves a method of an Ingress. It may fill in the reply, in which the error that it returns travels too.
type writeHandler func(ctx context.Context, r *writeRequest, reply *proto.WriteReply) error

// onceWhole makes a handler, for a method without pages, wait until the request has ended as it should.
func onceWhole(serve writeHandler) writeHandler {
	return func(ctx context.Context, r *writeRequest, reply *proto.WriteReply) error {
		for _, err := range r.series {
			if err != nil {
				return err
			}
		}
		return serve(ctx, r, reply)
	}
}

func (p *Peers) handleWrite(mux *api.Mux, method string, serve writeHandler) {
	mux.HandleFunc("POST "+pathPrefix+method, func(w http.ResponseWriter, r *http.Request) {
		request, err := p.readWriteRequest(method, r.Body)
		if err != nil {
			http.Error(w, "the call is not sealed for this daemon", http.StatusForbidden)
			return
		}
		var reply proto.WriteReply
		if err := serve(r.Context(), request, &reply); err != nil {
			setFailure(&reply, err)
		}
		// A caller that is still sending when the connection closes may never see why it was refused.
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/octet-stream")
		_ = replyTo(p.ring, request.stream.ID).write(w, frameMessage, &reply) // without it the caller knows that the call failed
	})
}

// setFailure puts an error's kind, message and time to wait into a reply.
func setFailure(reply *proto.WriteReply, err error) {
	var kind fault.Kind
	errors.As(err, &kind)
	reply.Failure = &proto.Failure{Kind: string(kind), Message: err.Error()}
	var later fault.Later
	if errors.As(err, &later) {
		reply.RetryAfter = int64(later.After)
	}
}

// failureIn is the inverse of setFailure. It returns nil for a call that succeeded.
func failureIn(reply *proto.WriteReply) error {
	if reply.Failure == nil {
		return nil
	}
	err := errors.New(reply.Failure.Message)
	if reply.Failure.Kind != "" {
		err = fault.Kind(reply.Failure.Kind).Errorf("%w", err)
	}
	if reply.RetryAfter > 0 {
		return fault.Later{Cause: err, After: time.Duration(reply.RetryAfter)}
	}
	return err
}
