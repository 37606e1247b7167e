package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// show runs the commands that change nothing.
func (s *script) show(t *testing.T, d *datadriven.TestData) {
	switch d.Cmd {
	case "read":
		for _, id := range seriesIn(d) {
			s.printf("%s", s.read(t, id))
		}
	case "heads":
		for _, id := range s.consumer.heads.all() {
			h := s.consumer.heads.open.find(id)
			s.printf("%s offsets=%d..%d", nameOf(id), h.firstOffset, h.lastOffset)
		}
	case "cells":
		s.eachCell(t, func(h cells.Header, cell table.Cell) { s.printf("%s", s.describe(h, cell)) })
	case "checkpoint":
		s.showCheckpoint(t)
	case "names":
		s.showNames(t)
	case "todo":
		s.showTodo(t)
	case "status":
		status := s.consumer.status()
		s.printf("applied=%d committed=%d series=%d bytes=%d sweeps=%d",
			status.Applied, status.Committed, status.Series, status.Bytes, status.Sweeps)
	case "counters":
		for _, arg := range d.CmdArgs {
			s.printf("%s: %v", arg.Key, metric(t, s.registry, arg.Key+"_total"))
		}
	default:
		d.Fatalf(t, "unknown command %s", d.Cmd)
	}
}

// metric returns the value of a counter or a gauge of the Store.
func metric(t *testing.T, registry *prometheus.Registry, name string) float64 {
	families, err := registry.Gather()
	require.NoError(t, err)
	for _, family := range families {
		if family.GetName() == "weft_store_"+name {
			m := family.GetMetric()[0]
			return m.GetCounter().GetValue() + m.GetGauge().GetValue()
		}
	}
	require.FailNow(t, "unknown metric", name)
	return 0
}

// read reads a series as an Egress does: its head first, and then the table.
func (s *script) read(t *testing.T, id keys.ID) string {
	target := cells.Target{ID: id, Span: gts.AllTime()}
	heads, awaited := s.consumer.appendHeads(nil, []keys.ID{id}, gts.AllTime())
	if !s.consumer.heads.isWritten(awaited) {
		return nameOf(id) + ": waits"
	}
	for _, h := range heads {
		if h.Deleted {
			return nameOf(id) + ": being deleted"
		}
		target.Head = h.Run
		target.HeadVersion = h.Version
	}
	return nameOf(id) + ":" + readTarget(s.ctx, t, s.parts, target)
}

func readTarget(ctx context.Context, t *testing.T, parts Parts, target cells.Target) string {
	var all gts.Points
	reader := cells.Reader{Table: parts.Table, Layout: parts.Layout}
	visit := func(_ int, block *gts.Points) (bool, error) {
		for i := range block.Len() {
			all.AppendFrom(block, i)
		}
		return true, nil
	}
	require.NoError(t, reader.Read(ctx, cells.Read{Targets: []cells.Target{target}, Visit: visit}))
	all.Sort()
	return formatPoints(&all)
}

// formatPoints returns points, each after a space. It only counts many.
func formatPoints(points *gts.Points) string {
	switch {
	case points.Len() == 0:
		return " empty"
	case points.Len() > 10:
		return fmt.Sprintf(" %d points", points.Len())
	}
	var text strings.Builder
	for i, at := range points.Times {
		fmt.Fprintf(&text, " %d=%d", at, points.Values[i])
	}
	return text.String()
}

// eachCell visits the cells of family v, as they are stored.
func (s *script) eachCell(t *testing.T, visit func(cells.Header, table.Cell)) {
	scan := table.Scan{Family: table.Values, Ranges: []table.Range{table.Prefix([]byte{keys.KindValues})}, AsStored: true}
	require.NoError(t, table.Each(s.ctx, s.parts.Table, scan, func(cell table.Cell) error {
		h, err := cells.ParseHeader(&cell)
		require.NoError(t, err)
		visit(h, cell)
		return nil
	}))
}

func (s *script) describe(h cells.Header, cell table.Cell) string {
	text := nameOf(h.ID)
	switch {
	case h.IsMarker():
		text += fmt.Sprintf(" marker %s after=%d", formatSpan(h.Span), h.Version.Offset())
	case h.Version.IsPacked():
		text += fmt.Sprintf(" packed after=%d", h.Version.Offset())
	default:
		text += fmt.Sprintf(" delta offsets=%d..%d", h.Origin, h.Version.Offset())
	}
	if h.IsMarker() && h.Origin > 0 {
		text += fmt.Sprintf(" fence=%d", h.Origin)
	}
	if epoch := h.Version.Epoch(); epoch > 0 {
		text += fmt.Sprintf(" epoch=%d", epoch)
	}
	if h.IsMarker() {
		return text
	}
	return text + s.describeKey(cell) + ":" + s.describeValue(h, cell)
}

func (s *script) describeKey(cell table.Cell) string {
	sealed := table.Sealed(cell.Value)
	switch {
	case sealed == nil:
		return ""
	case s.parts.Ring.IsCurrent(keys.ForValues, sealed):
		return " key=current"
	default:
		return " key=old"
	}
}

func (s *script) describeValue(h cells.Header, cell table.Cell) string {
	plain, err := table.Decrypt(s.parts.Ring, &cell)
	if err != nil {
		return " damaged"
	}
	cell.Value = plain
	var points gts.Points
	if err := h.Decode(new(encoder.Codec), &cell, &points); err != nil {
		return " damaged"
	}
	return formatPoints(&points)
}

func (s *script) showCheckpoint(t *testing.T) {
	saw := s.spy.saw
	s.spy.saw = nil
	all, err := state.LoadCheckpoints(s.ctx, s.parts.Table, s.parts.Layout)
	s.spy.saw = saw
	require.NoError(t, err)
	data := all[0][state.StoreData]
	unpacked := max(0, keys.Version(data.Unpacked).Offset())
	s.printf("data=%d fence=%d metadata=%d unpacked=%d", data.Offset, data.Fence, all[0][state.StoreMetadata].Offset, unpacked)
}

func (s *script) showTodo(t *testing.T) {
	require.NoError(t, eachTodo(s.ctx, s.parts.Table, table.Prefix(todoPrefix()), func(left todo) error {
		var names []string
		for _, id := range left.deleted.IDs {
			names = append(names, nameOf(id))
		}
		partition := binary.BigEndian.Uint32(left.cell.Row[len(todoPrefix()):])
		span := formatSpan(left.deleted.Span)
		s.printf("partition %d: %s %s after=%d", partition, strings.Join(names, " "), span, left.key.version.Offset())
		return nil
	}))
}
