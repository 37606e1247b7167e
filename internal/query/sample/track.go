package sample

import (
	"container/heap"
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

const (
	earthRadiusMetres = 6_371_000
	// vertexBytes is about the size of a vertex.
	vertexBytes = 160
)

// Track reduces a series to the positions that a drawing of its path needs, in one pass and with bounded memory.
// Once it is full, each new position pushes out the one without which the path moves least. So standing still, or going straight, takes no room.
type Track struct {
	// Most is the number of points to keep, at least MinOutline.
	Most int

	newest, oldest *vertex
	// inner holds those between the two, the cheapest to drop first.
	inner vertexHeap
	seen  int64
	bytes int
}

// vertex is a kept point.
type vertex struct {
	point        gts.Point
	place        vector
	newer, older *vertex
	// stray bounds how far the positions that were dropped between this one and the older lie from the line that joins them.
	stray float64
	// cost is what the newer one's stray would be without this one, and index its place in the heap.
	cost  float64
	index int
}

// vector is a place on the globe, in metres from its centre.
type vector [3]float64

func vectorOf(p gts.Position) vector {
	lat, lon := p.LatLon()
	sinLat, cosLat := math.Sincos(lat * math.Pi / 180)
	sinLon, cosLon := math.Sincos(lon * math.Pi / 180)
	return vector{earthRadiusMetres * cosLat * cosLon, earthRadiusMetres * cosLat * sinLon, earthRadiusMetres * sinLat}
}

func (v vector) minus(o vector) vector  { return vector{v[0] - o[0], v[1] - o[1], v[2] - o[2]} }
func (v vector) times(f float64) vector { return vector{v[0] * f, v[1] * f, v[2] * f} }
func (v vector) dot(o vector) float64   { return v[0]*o[0] + v[1]*o[1] + v[2]*o[2] }

// distanceTo returns how far v is from the line between a and b.
func (v vector) distanceTo(a, b vector) float64 {
	line, away := b.minus(a), v.minus(a)
	if along := away.dot(line); along > 0 {
		away = away.minus(line.times(min(1, along/line.dot(line))))
	}
	return math.Sqrt(away.dot(away))
}

func (v *vertex) updateCost() {
	v.cost = v.place.distanceTo(v.newer.place, v.older.place) + max(v.newer.stray, v.stray)
}

// Bytes returns about the memory that the track takes.
func (t *Track) Bytes() int { return (len(t.inner)+2)*vertexBytes + t.bytes }

// Add takes a point that is older than those before it. It passes over one without a position.
func (t *Track) Add(p *gts.Point) {
	if !p.HasPosition {
		return
	}
	added := &vertex{point: *p, place: vectorOf(p.Position), newer: t.oldest}
	added.point.Bytes = slices.Clone(p.Bytes)
	t.seen++
	t.bytes += len(p.Bytes)
	t.oldest = added

	before := added.newer
	if before == nil {
		t.newest = added
		return
	}
	before.older = added
	if before != t.newest {
		before.updateCost()
		heap.Push(&t.inner, before)
	}
	if len(t.inner)+2 > t.Most {
		t.dropCheapest()
	}
}

func (t *Track) dropCheapest() {
	dropped := t.inner[0]
	heap.Pop(&t.inner)
	t.bytes -= len(dropped.point.Bytes)
	dropped.newer.older = dropped.older
	dropped.older.newer = dropped.newer
	dropped.newer.stray = dropped.cost
	for _, neighbour := range [...]*vertex{dropped.newer, dropped.older} {
		if neighbour != t.newest && neighbour != t.oldest {
			neighbour.updateCost()
			heap.Fix(&t.inner, neighbour.index)
		}
	}
}

// Reduced returns the number of positions added, if some of them were left out, and otherwise 0.
func (t *Track) Reduced() int64 {
	if t.seen > int64(t.Most) {
		return t.seen
	}
	return 0
}

// Tolerance returns a distance in metres within which the path of the kept positions passes every other.
func (t *Track) Tolerance() (metres float64) {
	for v := t.newest; v != nil; v = v.older {
		metres = max(metres, v.stray)
	}
	return metres
}

// Finish hands out the points that were kept, the newest first, and empties the track for another series.
func (t *Track) Finish(out func(*gts.Point)) {
	for v := t.newest; v != nil; v = v.older {
		out(&v.point)
	}
	*t = Track{Most: t.Most}
}

// vertexHeap implements heap.Interface.
type vertexHeap []*vertex

func (h *vertexHeap) Len() int           { return len(*h) }
func (h *vertexHeap) Less(i, j int) bool { return (*h)[i].cost < (*h)[j].cost }

func (h *vertexHeap) Swap(i, j int) {
	vertices := *h
	vertices[i], vertices[j] = vertices[j], vertices[i]
	vertices[i].index = i
	vertices[j].index = j
}

func (h *vertexHeap) Push(pushed any) {
	v, _ := pushed.(*vertex) // nothing else is pushed
	v.index = len(*h)
	*h = append(*h, v)
}

func (h *vertexHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
