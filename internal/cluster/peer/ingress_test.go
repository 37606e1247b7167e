package peer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// unheardPeers returns a daemon that sends and reads no heartbeats.
func unheardPeers(t *testing.T, ring *keys.Ring) *Peers {
	parts := testParts(t)
	parts.Ring = ring
	p := New(parts)
	t.Cleanup(p.writes.CloseIdleConnections)
	return p
}

// addIngress serves in on loopback, behind wrap unless that is nil, and makes it known to an Egress.
func addIngress(t *testing.T, egress *Peers, in service.StreamingIngress, wrap func(http.Handler) http.Handler) {
	daemon := unheardPeers(t, egress.ring)
	mux := api.NewMux(slog.New(slog.DiscardHandler), nil, time.Minute)
	daemon.ServeIngress(mux, in)
	var handler http.Handler = mux
	if wrap != nil {
		handler = wrap(mux)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	heartbeat := &proto.Heartbeat{ID: daemon.id, Role: service.RoleIngress, URL: server.URL, Reads: new(int32(format.Latest))}
	egress.byID[daemon.id] = &peer{Heartbeat: heartbeat, present: t.Context()}
}

// recordingIngress keeps what a call brought, if all of it arrived.
type recordingIngress struct {
	service.Ingress
	// refusal, if set, is returned at once.
	refusal error

	calls atomic.Int64
	taken atomic.Pointer[takenCall]
}

type takenCall struct {
	arguments  []any
	points     map[string]*gts.Points // by the series' name
	attributes []service.SeriesAttributes
	// largestPiece is in points.
	largestPiece int
}

func (in *recordingIngress) take(call takenCall) error {
	in.calls.Add(1)
	in.taken.Store(&call)
	return in.refusal
}

func (in *recordingIngress) UpdateFrom(_ context.Context, token string, all iter.Seq2[service.SeriesPoints, error]) error {
	if in.refusal != nil {
		return in.take(takenCall{})
	}
	call := takenCall{arguments: []any{token}, points: map[string]*gts.Points{}}
	for s, err := range all {
		if err != nil {
			return err
		}
		name := string(gts.AppendName(nil, s.Class, s.Labels))
		if call.points[name] == nil {
			call.points[name] = new(gts.Points)
		}
		call.points[name].AppendAll(s.Points, s.Points.Len())
		call.largestPiece = max(call.largestPiece, s.Points.Len())
	}
	return in.take(call)
}

func (in *recordingIngress) SetAttributesFrom(
	_ context.Context, token string, all iter.Seq2[service.SeriesAttributes, error], merge bool,
) error {
	call := takenCall{arguments: []any{token, merge}}
	for s, err := range all {
		if err != nil {
			return err
		}
		call.attributes = append(call.attributes, s)
	}
	return in.take(call)
}

func (in *recordingIngress) Delete(_ context.Context, token, selector string, span gts.Span) (int, error) {
	return 7, in.take(takenCall{arguments: []any{token, selector, span}})
}

func (in *recordingIngress) UpdateLines(_ context.Context, token string, lines []byte, merge bool) error {
	return in.take(takenCall{arguments: []any{token, string(lines), merge}})
}

func (in *recordingIngress) PutLines(_ context.Context, token string, lines []byte) (service.PutOutcome, error) {
	return service.PutOutcome{Refusals: []string{"bad"}, OverLimit: "over"}, in.take(takenCall{arguments: []any{token, string(lines)}})
}

// randomPoints are of every shape, in no order, with repeated times.
func randomPoints(n int) *gts.Points {
	random := rand.New(rand.NewPCG(1, 2))
	points := new(gts.Points)
	for range n {
		values := []gts.Value{
			gts.Long(int64(random.Uint64())), {Kind: gts.KindDouble, Bits: random.Uint64() | 0x7ff<<52}, gts.Bool(true),
			gts.String("not UTF-8: \xff"), gts.Binary(bytes.Repeat([]byte{0}, 1+random.IntN(500))),
		}
		p := gts.Point{Time: random.Int64N(1000) << (random.IntN(2) * 54), Value: values[random.IntN(len(values))]}
		if random.IntN(4) == 0 {
			p.Place = gts.Place{Position: gts.Position(random.Uint64()), HasPosition: true, Elevation: -5, HasElevation: true}
		}
		points.Append(&p)
	}
	return points
}

func TestEachWriteReachesTheIngressAsItWasMade(t *testing.T) {
	egress := unheardPeers(t, keys.NewRing())
	in := new(recordingIngress)
	addIngress(t, egress, in, nil)
	remote := egress.Ingress()
	ctx := t.Context()

	series := []service.SeriesAttributes{
		{Class: "a", Labels: gts.Labels{{Key: "k", Value: "v"}}},
		{Class: "b", Attributes: gts.Labels{{Key: "removed", Value: ""}}},
	}
	require.NoError(t, remote.SetAttributes(ctx, "token", series, true))
	require.Equal(t, &takenCall{arguments: []any{"token", true}, attributes: series}, in.taken.Load())

	deleted, err := remote.Delete(ctx, "token", "a{}", gts.AllTime())
	require.NoError(t, err)
	require.Equal(t, 7, deleted)
	require.Equal(t, []any{"token", "a{}", gts.AllTime()}, in.taken.Load().arguments)

	require.NoError(t, remote.UpdateLines(ctx, "token", []byte("lines"), true))
	require.Equal(t, []any{"token", "lines", true}, in.taken.Load().arguments)

	outcome, err := remote.PutLines(ctx, "token", []byte("puts"))
	require.NoError(t, err)
	require.Equal(t, service.PutOutcome{Refusals: []string{"bad"}, OverLimit: "over"}, outcome)
	require.Equal(t, []any{"token", "puts"}, in.taken.Load().arguments)
}

func TestPointsLargerThanAnyFrameArriveExactlyAndInPieces(t *testing.T) {
	egress := unheardPeers(t, keys.NewRing())
	in := new(recordingIngress)
	addIngress(t, egress, in, nil)
	many := randomPoints(200_000)
	few := randomPoints(3)
	require.Greater(t, len(many.Blob), writeFrameBytes)

	require.NoError(t, egress.Ingress().Update(t.Context(), "token", []service.SeriesPoints{
		{Class: "many", Labels: gts.Labels{{Key: "k", Value: "v"}}, Points: many},
		{Class: "none", Points: new(gts.Points)},
		{Class: "few", Points: few},
	}))
	taken := in.taken.Load()
	require.Len(t, taken.points, 2)
	require.Equal(t, few, taken.points["few{}"])
	require.True(t, reflect.DeepEqual(many, taken.points["many{k=v}"]))
	require.Less(t, taken.largestPiece, many.Len()/20)
}

func TestARefusalKeepsItsKindMessageAndWaitAndIsNotTriedAgain(t *testing.T) {
	large := []service.SeriesPoints{{Class: "c", Points: randomPoints(50_000)}} // still being sent when it is refused
	for _, refusal := range []error{
		fault.Invalid.Errorf("bad"),
		fault.Unavailable.Errorf("the log is away"),
		fault.Later{After: 3 * time.Second, Cause: fault.OverLimit.Errorf("too fast")},
		errors.New("of no kind"),
	} {
		egress := unheardPeers(t, keys.NewRing())
		in := &recordingIngress{refusal: refusal}
		addIngress(t, egress, in, nil)
		addIngress(t, egress, in, nil)
		err := egress.Ingress().Update(t.Context(), "token", large)
		require.EqualError(t, err, refusal.Error())
		require.Equal(t, kindAndWait(refusal), kindAndWait(err))
		require.EqualValues(t, 1, in.calls.Load())
	}
}

func kindAndWait(err error) []any {
	var kind fault.Kind
	var later fault.Later
	errors.As(err, &kind)
	errors.As(err, &later)
	return []any{kind, later.After}
}

func TestAWriteWhoseReplyIsLostIsNotMadeAgain(t *testing.T) {
	egress := unheardPeers(t, keys.NewRing())
	in := new(recordingIngress)
	loseReply := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			next.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		})
	}
	addIngress(t, egress, in, loseReply)
	addIngress(t, egress, in, loseReply)
	_, err := egress.Ingress().Delete(t.Context(), "token", "c{}", gts.AllTime())
	require.ErrorIs(t, err, fault.Unavailable)
	require.EqualValues(t, 1, in.calls.Load())
}

func TestAWriteThatCannotHaveArrivedGoesToAnotherIngress(t *testing.T) {
	egress := unheardPeers(t, keys.NewRing())
	in := new(recordingIngress)
	addIngress(t, egress, in, nil)
	addIngress(t, egress, in, nil)
	dial := egress.writes.DialContext
	var refused atomic.Bool
	egress.writes.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if !refused.Swap(true) {
			return nil, &net.OpError{Op: "dial", Err: errors.New("refused")}
		}
		return dial(ctx, network, address)
	}
	points := randomPoints(10)
	require.NoError(t, egress.Ingress().Update(t.Context(), "token", []service.SeriesPoints{{Class: "c", Points: points}}))
	require.EqualValues(t, 1, in.calls.Load())
	require.Equal(t, points, in.taken.Load().points["c{}"])
}

func TestAWriteThatLacksItsEndIsNotTaken(t *testing.T) {
	ring := keys.NewRing()
	var end bytes.Buffer
	require.NoError(t, writeFrames(ring, "", "", nil).Write(&end, frameEnd, nil))
	dropEnd := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body[:len(body)-end.Len()]))
			next.ServeHTTP(w, r)
		})
	}
	egress := unheardPeers(t, ring)
	in := new(recordingIngress)
	addIngress(t, egress, in, dropEnd)

	err := egress.Ingress().Update(t.Context(), "token", []service.SeriesPoints{{Class: "c", Points: randomPoints(10)}})
	require.ErrorIs(t, err, fault.Unavailable)
	require.ErrorContains(t, err, "cut short")
	_, err = egress.Ingress().Delete(t.Context(), "token", "c{}", gts.AllTime())
	require.ErrorContains(t, err, "cut short")
	require.Zero(t, in.calls.Load())
}

func TestOnlyTheIngressThatWasCalledCanTakeAWriteOrAcknowledgeIt(t *testing.T) {
	egress := unheardPeers(t, keys.NewRing())
	in := new(recordingIngress)
	addIngress(t, egress, in, nil)
	for _, known := range egress.byID {
		known.ID = "an earlier run"
	}
	require.ErrorContains(t, egress.Ingress().UpdateLines(t.Context(), "token", nil, false), "not sealed for this daemon")
	require.Zero(t, in.calls.Load())

	egress = unheardPeers(t, keys.NewRing())
	addIngress(t, egress, in, func(http.Handler) http.Handler {
		return http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	})
	require.ErrorIs(t, egress.Ingress().UpdateLines(t.Context(), "token", nil, false), fault.Unavailable)
}

func TestAValueThatFitsNoFrameIsTheCallersMistake(t *testing.T) {
	egress := unheardPeers(t, keys.NewRing())
	in := new(recordingIngress)
	addIngress(t, egress, in, nil)
	points := new(gts.Points)
	points.Append(&gts.Point{Value: gts.String(strings.Repeat("x", writeFrameBytes))})
	require.ErrorIs(t, egress.Ingress().Update(t.Context(), "token", []service.SeriesPoints{{Points: points}}), fault.TooLarge)
	require.Zero(t, in.calls.Load())
}

func FuzzDecodePoints(f *testing.F) {
	payload, _ := encodePiece(randomPoints(20), 0)
	f.Add(payload)
	f.Add(payload[:len(payload)/2])
	f.Fuzz(func(t *testing.T, payload []byte) {
		one := func(yield func(*proto.WrittenSeries, error) bool) { yield(&proto.WrittenSeries{Points: payload}, nil) }
		for s, err := range decodePoints(one) {
			if err == nil {
				require.LessOrEqual(t, s.Points.Len(), len(payload))
			}
		}
	})
}
