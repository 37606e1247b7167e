package egress

import (
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/record"
)

// gather keeps a point of the current series for the macro.
func (b *batch) gather(p *gts.Point) {
	if b.err == nil {
		b.gathered.Append(p)
		b.err = b.macro.Fits(&b.gathered)
	}
}

// writeThroughMacro writes what the macro makes of the series that was gathered.
func (b *batch) writeThroughMacro() {
	points := b.gathered
	if b.gathered = (gts.Points{}); points.Len() == 0 || b.err != nil {
		return
	}
	if b.scanner { // scripts that hold the places we wait for may be waiting for a scanner
		b.release()
		defer func() {
			if b.err == nil && !b.scanner {
				b.err = b.acquire()
			}
		}()
	}
	results, err := b.macro.Run(b.ctx, &b.shown.Series, points)
	b.err = err
	for _, result := range results {
		b.shown = &record.Series{Series: result.Series, ID: b.Ring.ID(&result.Series)}
		for p := range result.Points {
			b.write(p)
		}
		b.closeSeries()
	}
}
