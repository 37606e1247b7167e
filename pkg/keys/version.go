package keys

// Version orders the cells that speak for one timestamp. It is made from a log offset and never
// from a clock, so a replay writes the same cells again.
type Version uint64

const epochShift = 52

// MaxEpoch keeps versions positive, as HBase wants its timestamps.
const MaxEpoch = 1<<(63-epochShift) - 1

// Delta returns the version of points whose last write is at offset.
func (l Layout) Delta(offset int64) Version {
	return Version(l.Epoch)<<epochShift | Version(2*(offset+1))
}

// Packed returns the version of what is true once the record at offset is applied. The offset may be -1.
func (l Layout) Packed(offset int64) Version { return l.Delta(offset) + 1 }

// IsPacked reports whether v is the version of a sealed cell or a marker.
func (v Version) IsPacked() bool { return v&1 == 1 }

// Epoch returns the epoch that v was made in.
func (v Version) Epoch() int32 { return int32(v >> epochShift) }

// Offset returns the offset that v was made from.
func (v Version) Offset() int64 { return int64(v&(1<<epochShift-1))/2 - 1 }
