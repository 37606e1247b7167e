package compute

import "time"

// Grid cuts time into numbered buckets.
type Grid interface {
	// Index returns the bucket that holds t.
	Index(t int64) int64
	// Start returns the first time of a bucket.
	Start(index int64) int64
}

// Steps is buckets of one length, of which one starts at Origin.
type Steps struct{ Origin, Length int64 }

// Index implements Grid.
func (s Steps) Index(t int64) int64 {
	index := (t - s.Origin) / s.Length
	if s.Start(index) > t {
		index--
	}
	return index
}

// Start implements Grid.
func (s Steps) Start(index int64) int64 { return s.Origin + index*s.Length }

// Calendar is buckets of whole months or whole days in Origin's zone. One starts on Origin's date.
type Calendar struct {
	Origin       time.Time
	Months, Days int
}

// Index implements Grid.
func (c Calendar) Index(t int64) int64 {
	const day = int64(24 * time.Hour / time.Microsecond)
	index := (t - c.Origin.UnixMicro()) / (int64(c.Months)*day*146097/4800 + int64(c.Days)*day) // the mean month
	for c.Start(index) > t {
		index--
	}
	for c.Start(index+1) <= t {
		index++
	}
	return index
}

// Start implements Grid.
func (c Calendar) Start(index int64) int64 {
	year, month, day := c.Origin.Date()
	return Midnight(year, month+time.Month(int(index)*c.Months), day+int(index)*c.Days, c.Origin.Location()).UnixMicro()
}

// Midnight returns the first moment of a date, which is later than 00:00 where the clocks skip that.
func Midnight(year int, month time.Month, day int, zone *time.Location) time.Time {
	t := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if t.Hour() > 12 {
		_, t = t.ZoneBounds()
	}
	return t
}

// firstFrom returns the first bucket that starts at t or later.
func firstFrom(g Grid, t int64) int64 { return g.Index(t-1) + 1 }
