package ingress_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/ingress"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/meter"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

type noBlocks struct{}

func (noBlocks) Version(string) (int64, bool) { return 0, false }
func (noBlocks) Spans(*gts.Series) []gts.Span { return nil }
func (noBlocks) Follows(gts.Labels) bool      { return false }
func (noBlocks) FollowsAny() bool             { return false }
func (noBlocks) Len() int                     { return 0 }

func (noBlocks) Newer(string, int64) func(*gts.Series) bool {
	return func(*gts.Series) bool { return false }
}

// fixture is an Ingress on a log of one partition, without a Directory.
type fixture struct {
	ingress service.StreamingIngress
	log     log.Log
	ring    *keys.Ring
	token   string
}

func newFixture(t *testing.T, maxRequest size.Bytes) fixture {
	d := deploytest.New(t, 1)
	topic := control.New(control.Parts{Log: d.Log, Table: d.Table, Ring: d.Ring, Watch: d.Watch, Logger: d.Logger, Deadline: d.Deadline})
	guard := auth.NewGuard(topic, d.Ring)
	config := ingress.DefaultConfig()
	config.MaxRequest = maxRequest
	in := ingress.New(config, ingress.Parts{
		Log: d.Log, Ring: d.Ring, Layout: d.Layout, Logger: d.Logger, Deadline: time.Minute, Now: time.Now,
		Topic: topic, Guard: guard, Limits: limits.New(topic, nil), Blocks: noBlocks{},
		Querier:   query.New(1, query.Parts{Layout: d.Layout}),
		Written:   new(meter.Meter),
		Ingresses: func() int { return 1 },
		KeepsUp:   func(context.Context, []int64) error { return nil },
	})
	deploytest.Run(t, in.Run)
	deploytest.Run(t, func(ctx context.Context) error {
		topic.Run(ctx)
		return nil
	})
	require.Eventually(t, func() bool { return topic.Ready() == nil && in.Ready() == nil }, time.Minute, time.Millisecond)
	grant, err := auth.NewGrant("app", []auth.Scope{auth.Write, auth.Delete}, nil, 0)
	require.NoError(t, err)
	return fixture{ingress: in, log: d.Log, ring: d.Ring, token: grant.Token(d.Ring)}
}

// published returns the points of the data topic.
func (f fixture) published(t *testing.T) []gts.Point {
	ends, err := f.log.Ends(t.Context())
	require.NoError(t, err)
	var points []gts.Point
	require.NoError(t, log.Replay(t.Context(), f.log, log.Data, 0, 0, ends[log.Data][0], func(r log.Record) error {
		opened, err := record.Open(f.ring, r)
		require.NoError(t, err)
		var reader record.PointsReader
		reader.Reset(opened.Payload)
		for reader.Next() {
			var p gts.Point
			reader.Get(&p)
			points = append(points, p)
		}
		return reader.Err()
	}))
	return points
}

func seriesOf(class string, labels gts.Labels, points ...gts.Point) service.SeriesPoints {
	s := service.SeriesPoints{Class: class, Labels: labels, Points: new(gts.Points)}
	for i := range points {
		s.Points.Append(&points[i])
	}
	return s
}

func TestUpdatePublishesPointsExactlyAndInTheirOrder(t *testing.T) {
	f := newFixture(t, size.MiB)
	points := []gts.Point{
		{Time: math.MaxInt64, Value: gts.Value{Kind: gts.KindDouble, Bits: 0x7ff0000000000002}},
		{Time: math.MinInt64, Value: gts.Binary([]byte{0xff, 0})},
		{Time: 1, Place: gts.Place{Position: 12345, HasPosition: true, Elevation: -1, HasElevation: true}, Value: gts.Long(-1)},
		{Time: 1, Value: gts.String("a\xff")},
	}
	given := seriesOf("c", nil, points...)
	require.NoError(t, f.ingress.Update(t.Context(), f.token, []service.SeriesPoints{seriesOf("empty", nil), given}))
	require.Equal(t, "a\xff", string(given.Points.Bytes(3)))
	points[3].Value = gts.String("a\uFFFD")
	require.Equal(t, points, f.published(t))
}

func TestUpdateRefusesWhatTheSameLinesAreRefusedFor(t *testing.T) {
	f := newFixture(t, size.MiB)
	point := gts.Point{Time: 1, Value: gts.Long(1)}
	for _, bad := range []service.SeriesPoints{
		seriesOf(strings.Repeat("c", gts.MaxClassChars+1), nil, point),
		seriesOf("c", gts.Labels{{Key: "k", Value: strings.Repeat("v", gts.MaxLabelChars)}}, point),
		seriesOf("c", gts.Labels{{Key: "", Value: "v"}}, point),
		seriesOf("c", nil, gts.Point{Value: gts.String(strings.Repeat("v", gts.MaxValueBytes+1))}),
	} {
		var first gts.Point
		bad.Points.Get(0, &first)
		lines := first.AppendLine([]byte("1// good{} 1\n"), gts.AppendName(nil, bad.Class, bad.Labels))
		want := f.ingress.UpdateLines(t.Context(), f.token, lines, false)
		require.ErrorIs(t, want, fault.Invalid)

		err := f.ingress.Update(t.Context(), f.token, []service.SeriesPoints{seriesOf("good", nil, point), bad})
		require.ErrorIs(t, err, fault.Invalid)
		require.EqualError(t, err, want.Error())
	}
	require.Empty(t, f.published(t))
}

func TestARequestThatIsCutShortPublishesNothing(t *testing.T) {
	f := newFixture(t, size.MiB)
	cut := errors.New("cut short")
	require.ErrorIs(t, f.ingress.UpdateFrom(t.Context(), f.token, func(yield func(service.SeriesPoints, error) bool) {
		if yield(seriesOf("c", nil, gts.Point{}), nil) {
			yield(service.SeriesPoints{}, cut)
		}
	}), cut)
	require.ErrorIs(t, f.ingress.SetAttributesFrom(t.Context(), f.token, func(yield func(service.SeriesAttributes, error) bool) {
		if yield(service.SeriesAttributes{Class: "c"}, nil) {
			yield(service.SeriesAttributes{}, cut)
		}
	}, false), cut)
	ends, err := f.log.Ends(t.Context())
	require.NoError(t, err)
	require.Zero(t, ends[log.Data][0]+ends[log.Metadata][0])
}

func TestEveryCallNeedsATokenAndMeetsTheLimitOnRequests(t *testing.T) {
	f := newFixture(t, 100)
	ctx := t.Context()
	long := strings.Repeat("v", 100)
	for name, call := range map[string]func(token string) error{
		"Update": func(token string) error {
			return f.ingress.Update(ctx, token, []service.SeriesPoints{seriesOf("c", nil, make([]gts.Point, 10)...)})
		},
		"SetAttributes": func(token string) error {
			return f.ingress.SetAttributes(ctx, token, []service.SeriesAttributes{{Class: long}}, false)
		},
		"UpdateLines": func(token string) error { return f.ingress.UpdateLines(ctx, token, []byte("1// "+long+"{} 1"), false) },
		"PutLines": func(token string) error {
			_, err := f.ingress.PutLines(ctx, token, []byte("m 1 1 k="+long))
			return err
		},
		"Delete": func(token string) error {
			_, err := f.ingress.Delete(ctx, token, strings.Repeat("c", 1<<20)+"{}", gts.AllTime())
			return err
		},
	} {
		require.ErrorIs(t, call("no token"), fault.Forbidden, name)
		require.ErrorIs(t, call(f.token), fault.TooLarge, name)
	}
	require.Empty(t, f.published(t))
}

func TestDeleteRefusesAnAmbiguousSelectorAndAnEmptySpan(t *testing.T) {
	f := newFixture(t, size.MiB)
	for selector, want := range map[string]string{" ": "Missing 'selector'", "c{k=a,k=b}": "given twice", "c{}": "'start' is after 'end'"} {
		_, err := f.ingress.Delete(t.Context(), f.token, selector, gts.Span{First: 2, Last: 1})
		require.ErrorIs(t, err, fault.Invalid)
		require.ErrorContains(t, err, want)
	}
}

func TestPutLinesKeepsTheGoodOnes(t *testing.T) {
	f := newFixture(t, size.MiB)
	outcome, err := f.ingress.PutLines(t.Context(), f.token, []byte("m 1 1 k=v\nm 2 oops k=v\nm 3 1 k\nm 4 1 k=v\n"))
	require.NoError(t, err)
	require.Len(t, outcome.Refusals, 2)
	require.Contains(t, outcome.Refusals[1], "invalid tag")
	require.Len(t, f.published(t), 2)
}
