package egress

import (
	"github.com/weftdb/weft/pkg/gts"
)

// write lays out one point. It keeps its error in b.err.
func (b *batch) write(p *gts.Point) {
	if b.err != nil {
		return
	} else if b.format.arrow {
		b.writeRow(p)
		return
	} else if b.format.columns != nil {
		b.writeCSV(p)
		return
	} else if b.format.packing != nil {
		b.writePacked(p)
		return
	}
	first := b.name == nil
	if first {
		b.text, b.name = append(b.text, b.format.before...), b.format.name(b.shown)
		if b.format.affixes != nil {
			b.affixes = b.format.affixes(b.name)
		}
	}
	b.text = b.format.point(b.text, b.name, p, first)
	b.points++
	b.sendIfFull()
}

func (b *batch) writeRow(p *gts.Point) {
	b.points++
	if b.rows.Add(&b.shown.Series, p); b.rows.Full() {
		b.text = b.rows.Flush(b.text)
		b.sendIfFull()
	}
}

// writeAll lays out points from the last backwards.
func (b *batch) writeAll(ps gts.Points) {
	var p gts.Point
	if b.format.affixes == nil || b.unpack || b.macro != nil || b.outlined > 0 {
		for i := ps.Len() - 1; i >= 0 && b.err == nil; i-- {
			ps.Get(i, &p)
			b.take(&p)
		}
		return
	}
	for ps.Len() > 0 && b.err == nil {
		left := ps.Len() - 1
		ps.Get(left, &p)
		if b.write(&p); b.err == nil {
			before := left
			b.text, left = b.affixes.AppendNumbers(b.text, new(ps.Slice(0, left)), chunkBytes)
			b.points += before - left
			b.sendIfFull()
		}
		ps = ps.Slice(0, left)
	}
}

func (b *batch) sendIfFull() {
	if len(b.text) >= chunkBytes {
		if b.err = b.send(); b.err == nil && !b.scanner {
			b.err = b.acquire()
		}
		b.text = b.buffers.Get().(*buffer)[:0]
	}
}

// send hands the text over. If it has to wait, for a slow client or an earlier batch, it gives up its scanner.
func (b *batch) send() error {
	if len(b.chunks) == cap(b.chunks) {
		b.release()
	}
	select {
	case b.chunks <- b.text:
		return nil
	case <-b.ctx.Done():
		return b.ctx.Err()
	}
}
