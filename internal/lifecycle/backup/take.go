package backup

import (
	"context"
	"io"
	"time"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// A frame of series ends at either size.
const (
	frameBytes  = 1 << 20
	framePoints = 256 << 10
)

// taking is a backup being written.
type taking struct {
	*writer
	codec        encoder.Codec
	frame        proto.BackedUp
	size, points int
	total        proto.BackupEnd
}

// Take writes a backup that holds everything below ends. It reads as a fetch does, so writes go on.
func Take(ctx context.Context, out io.Writer, roles *service.Roles, topic *control.Topic, ends log.Offsets) error {
	w, err := newWriter(out, roles.Ring)
	if err == nil {
		err = w.write(frameStart, &proto.BackupStart{Time: time.Now().UnixMilli(), KeyFingerprint: roles.Ring.Fingerprint(), Origin: &roles.Origin})
	}
	if err == nil {
		err = topic.Replay(ctx, 0, ends[log.Control][0], func(_ int64, c *proto.Control) error { return w.write(frameControl, c) })
	}
	if err != nil {
		return err
	}
	t := &taking{writer: w}
	q := &service.Query{AnyApp: true, Active: gts.AllTime(), Count: -1, MetadataEnds: ends[log.Metadata]}
	if err := roles.Directory.Find(ctx, q, func(page []*record.Series) error {
		return roles.EachBatch(ctx, ends, record.IDs(page), gts.AllTime(), func(reader *cells.Reader, targets []cells.Target) error {
			series := page[:len(targets)]
			page = page[len(targets):]
			return t.addBatch(ctx, reader, targets, series)
		})
	}); err != nil {
		return err
	} else if err := t.endFrame(); err != nil {
		return err
	}
	return w.write(frameEnd, &t.total)
}

func (t *taking) addBatch(ctx context.Context, reader *cells.Reader, targets []cells.Target, series []*record.Series) error {
	begun := 0
	beginUpTo := func(n int) (err error) { // those without points too
		for ; begun < n && err == nil; begun++ {
			t.total.Series++
			err = t.begin(series[begun])
		}
		return err
	}
	if err := reader.Read(ctx, cells.Read{Targets: targets, Visit: func(i int, block *gts.Points) (bool, error) {
		if err := beginUpTo(i + 1); err != nil {
			return false, err
		}
		return true, t.addPoints(series[i], *block)
	}}); err != nil {
		return err
	}
	return beginUpTo(len(series))
}

func (t *taking) full() bool { return t.size >= frameBytes || t.points >= framePoints }

func (t *taking) begin(s *record.Series) (err error) {
	if t.full() {
		err = t.endFrame()
	}
	t.frame.Series = append(t.frame.Series, &proto.BackedUpSeries{Series: s.Proto()})
	t.size += 64 + len(s.Class) + s.Labels.Chars() + s.Attributes.Chars()
	return err
}

func (t *taking) addPoints(s *record.Series, ps gts.Points) error {
	for ps.Len() > 0 {
		if t.full() {
			if err := t.begin(s); err != nil {
				return err
			}
		}
		n, textBytes := encoder.Fit(&ps)
		last, cell := t.frame.Series[len(t.frame.Series)-1], t.codec.AppendCell(nil, new(ps.Slice(ps.Len()-n, ps.Len())))
		last.Cells, t.size, t.points = append(last.Cells, cell), t.size+len(cell)+textBytes, t.points+n
		ps, t.total.Points = ps.Slice(0, ps.Len()-n), t.total.Points+int64(n)
	}
	return nil
}

func (t *taking) endFrame() error {
	err := t.write(frameSeries, &t.frame)
	t.frame.Series, t.size, t.points = nil, 0, 0
	return err
}
