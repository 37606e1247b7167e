package audit

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const (
	expiryInterval = time.Hour
	// expiredAtOnce is how many pages one Delete removes.
	expiredAtOnce = 1024
)

// pages is the trail in the table: a cell for each page, in the order of their times.
type pages struct {
	table table.Table
	ring  *keys.Ring
}

// firstRowAt returns the lowest row of the pages of a time in milliseconds.
func firstRowAt(millis int64) []byte {
	return binary.BigEndian.AppendUint64([]byte{keys.KindState, 'a'}, uint64(max(0, millis)))
}

func rowOf(place *proto.TrailPlace) []byte {
	return binary.BigEndian.AppendUint64(append(firstRowAt(place.Time), place.Run...), uint64(place.Number))
}

// rowsBetween returns those of the pages from one time up to another, which is not included.
func rowsBetween(from, until int64) table.Scan {
	return table.Scan{Family: table.Meta, Ranges: []table.Range{{Start: firstRowAt(from), Stop: firstRowAt(until)}}}
}

// SealedRows returns the rows of the trail.
func SealedRows() table.SealedRows {
	return table.SealedRows{Purpose: keys.ForTrail, Ranges: rowsBetween(0, math.MaxInt64).Ranges}
}

// placeOf is the inverse of rowOf. It reports false for a row of another form.
func placeOf(row []byte) (*proto.TrailPlace, bool) {
	const timeAt, runAt, numberAt = 2, 10, 10 + runChars
	if len(row) != numberAt+8 {
		return nil, false
	}
	return &proto.TrailPlace{
		Time: int64(binary.BigEndian.Uint64(row[timeAt:])), Run: string(row[runAt:numberAt]), Number: int64(binary.BigEndian.Uint64(row[numberAt:])),
	}, true
}

func (p pages) seal(page *proto.TrailPage) table.Cell {
	row := rowOf(page.Place)
	return table.Cell{Row: row, Version: 1, Value: p.ring.Seal(nil, keys.ForTrail, s2.Encode(nil, proto.Append(nil, page)), row)}
}

// open fails for a cell that was altered or moved.
func (p pages) open(c table.Cell) (*proto.TrailPage, error) {
	packed, err := p.ring.Open(nil, keys.ForTrail, c.Value, c.Row)
	if err != nil {
		return nil, err
	}
	plain, err := s2.Decode(nil, packed)
	if err != nil {
		return nil, err
	}
	page := new(proto.TrailPage)
	if err := proto.Unmarshal(plain, page); err != nil {
		return nil, err
	}
	if page.Place == nil {
		return nil, errors.New("it has no place")
	}
	return page, nil
}

// get returns the cell of a page, and whether there is one.
func (p pages) get(ctx context.Context, place *proto.TrailPlace) (cell table.Cell, found bool, err error) {
	err = table.Each(ctx, p.table, table.Scan{Family: table.Meta, Ranges: []table.Range{table.Row(rowOf(place))}}, func(c table.Cell) error {
		cell = c
		found = true
		return nil
	})
	return cell, found, err
}

// Export gives a backup the pages, with this server's latest accesses. One that does not open is left out, and so stays missing.
func (t *Trail) Export(ctx context.Context, write func(*proto.Annex) error) error {
	if _, err := t.Flush(ctx); err != nil {
		t.logger.Warn("the backup lacks this server's latest accesses", "error", err)
	}
	_, cutoff := t.marks.all()
	return table.Each(ctx, t.pages.table, rowsBetween(cutoff, math.MaxInt64), func(c table.Cell) error {
		page, err := t.pages.open(c)
		if err != nil {
			t.logger.Error("the backup leaves out a page of the audit trail; run weft audit", "error", err)
			return nil
		}
		return write(&proto.Annex{TrailPage: page})
	})
}

// Import adds a page of a backup.
func (t *Trail) Import(ctx context.Context, annex *proto.Annex, identity []byte) error {
	page := annex.TrailPage
	if page == nil || page.Place == nil {
		return nil
	}
	if page.Identity == nil {
		page.Identity = identity
	}
	return t.pages.table.Put(ctx, table.Meta, []table.Cell{t.pages.seal(page)})
}

// Expire removes the pages that are older than the retention, until ctx ends. A deployment should run one.
func (t *Trail) Expire(ctx context.Context) {
	for {
		if err := t.expire(ctx); err != nil && ctx.Err() == nil {
			t.logger.Warn("old pages of the audit trail stay for now", "error", err)
		}
		if !wait.Sleep(ctx, expiryInterval) {
			return
		}
	}
}

// expire publishes the cutoff before it deletes, so that no reader takes the pages for dropped.
func (t *Trail) expire(ctx context.Context) error {
	cutoff := t.now().Add(-time.Duration(t.config.Retention)).UnixMilli()
	if cutoff <= 0 {
		return nil
	}
	scan := rowsBetween(0, cutoff)
	scan.KeysOnly = true
	var expired []table.Cell
	err := table.Each(ctx, t.pages.table, scan, func(c table.Cell) error {
		expired = append(expired, c)
		return nil
	})
	if err != nil || len(expired) == 0 {
		return err
	}
	if _, published := t.marks.all(); cutoff > published {
		if err := t.topic.Publish(ctx, &proto.Control{TrailCutoff: &cutoff}); err != nil {
			return err
		}
	}
	for some := range slices.Chunk(expired, expiredAtOnce) {
		if err := t.pages.table.Delete(ctx, table.Meta, some); err != nil {
			return err
		}
	}
	return nil
}
