package sample

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

func pointAt(time int64, lat, lon float64) gts.Point {
	return gts.Point{Time: time, Place: gts.Place{Position: gts.PositionOf(lat, lon), HasPosition: true}}
}

// reduceTrack takes points that come newest first.
func reduceTrack(points []gts.Point, most int) (kept []gts.Point, tolerance float64) {
	track := Track{Most: most}
	for i := range points {
		track.Add(&points[i])
	}
	tolerance = track.Tolerance()
	track.Finish(func(p *gts.Point) { kept = append(kept, *p) })
	return kept, tolerance
}

func TestATrackPassesEveryPositionWithinItsTolerance(t *testing.T) {
	for seed := range uint64(50) {
		r := rand.New(rand.NewPCG(seed, 0))
		var points []gts.Point
		lat, lon, heading := 160*r.Float64()-80, 179.99, 0.0
		for time := range int64(2000) {
			heading += r.NormFloat64() / 5
			lat += 1e-4 * math.Sin(heading)
			lon = math.Remainder(lon+1e-4*math.Cos(heading), 360)
			points = append(points, pointAt(-time, lat, lon))
		}
		most := MinOutline + r.IntN(300)
		kept, tolerance := reduceTrack(points, most)
		require.Len(t, kept, most)
		require.Equal(t, []gts.Point{points[0], points[len(points)-1]}, []gts.Point{kept[0], kept[most-1]})

		next := 1
		for _, p := range points {
			if p.Time < kept[next].Time {
				next++
			}
			strayed := vectorOf(p.Position).distanceTo(vectorOf(kept[next-1].Position), vectorOf(kept[next].Position))
			require.LessOrEqual(t, strayed, tolerance+1e-6, "seed %d", seed)
		}
	}
}

func TestATrackKeepsTheCornersOfAShortDriveAmongLongStops(t *testing.T) {
	corners := [][2]float64{{48, 2}, {48.01, 2}, {48.01, 2.01}, {48.02, 2.01}, {48, 2.02}}
	var points []gts.Point
	for _, corner := range corners {
		for range 10_000 {
			points = append(points, pointAt(-int64(len(points)), corner[0], corner[1]))
		}
	}
	points = append(points, gts.Point{Time: math.MinInt64})
	kept, tolerance := reduceTrack(points, MinOutline)
	require.Zero(t, tolerance)
	places := map[gts.Position]bool{}
	for _, p := range kept {
		require.True(t, p.HasPosition)
		places[p.Position] = true
	}
	require.Len(t, places, len(corners))
}

func TestADistanceIsInMetres(t *testing.T) {
	at := func(lat, lon float64) vector { return vectorOf(gts.PositionOf(lat, lon)) }
	require.InDelta(t, 111.2, at(0.001, 0).distanceTo(at(0, -0.001), at(0, 0.001)), 0.1)
	require.InDelta(t, 111.2, at(0, 0.002).distanceTo(at(0, -0.001), at(0, 0.001)), 0.1, "past its end")
}
