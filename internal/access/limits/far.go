package limits

import (
	"sync"
	"time"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// Near returns the times that are not far from now: from ten years before it to a day after. A time in a wrong unit is far,
// and so is that of a clock which was reset, or of a GPS receiver whose weeks have rolled over.
func Near(now time.Time) gts.Span {
	return gts.Span{First: now.AddDate(-10, 0, 0).UnixMicro(), Last: now.Add(24 * time.Hour).UnixMicro()}
}

// Far counts the points that a server has stored although they are not Near. The zero value is ready, and it is safe for concurrent use.
type Far struct {
	mu      sync.Mutex
	counted proto.FarPoints
}

// Add counts the points of one request, which came with the token that has that id.
func (f *Far) Add(past, future int, token string) {
	if past+future == 0 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.counted.Past += int64(past)
	f.counted.Future += int64(future)
	f.counted.Token = token
}

// Counted returns the totals so far.
func (f *Far) Counted() *proto.FarPoints {
	f.mu.Lock()
	defer f.mu.Unlock()
	return new(f.counted)
}
