package control

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const (
	// snapshotPageBytes is how much of a snapshot one cell holds.
	snapshotPageBytes = 1 << 20
	// snapshotRandomBytes is the length of the part of a row that keeps two leaders' snapshots apart.
	snapshotRandomBytes = 8
)

// snapshots is the table's snapshots of the topic. Each is one sealed message, cut into the cells of a row of its own, so
// one that is half written or half removed does not open. There is more than one only while they are replaced, or after a crash.
type snapshots struct {
	copy  Copy
	table table.Table
	ring  *keys.Ring
}

func snapshotPrefix() []byte { return []byte{keys.KindState, 'n'} }

// newSnapshotRow returns a row that sorts before those of earlier ends.
func newSnapshotRow(end int64) []byte {
	row := binary.BigEndian.AppendUint64(snapshotPrefix(), ^uint64(end))
	return append(row, rand.Text()[:snapshotRandomBytes]...)
}

func digestOf(r log.Record) []byte {
	digest := sha256.Sum256(r.Value)
	return digest[:]
}

// load returns the latest snapshot that opens and is of the topic's records below end, or else an empty one.
// It also returns the cells of all snapshots.
func (s snapshots) load(ctx context.Context, end int64) (*proto.ControlSnapshot, []table.Cell, error) {
	var rows [][]table.Cell
	scan := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Prefix(snapshotPrefix())}}
	err := table.EachRow(ctx, s.table, scan, func(pages []table.Cell) error {
		rows = append(rows, pages)
		return nil
	})
	if err != nil {
		return nil, nil, fmt.Errorf("reading the snapshots: %w", err)
	}

	cells := slices.Concat(rows...)
	for _, pages := range rows {
		snapshot, err := s.open(pages)
		if err != nil || snapshot.EndOffset > end {
			continue
		}
		ours, err := s.isOfTopic(ctx, snapshot)
		if err != nil || ours {
			return snapshot, cells, err
		}
	}
	return new(proto.ControlSnapshot), cells, nil
}

// open reads the cells of one row.
func (s snapshots) open(pages []table.Cell) (*proto.ControlSnapshot, error) {
	var sealed []byte
	for _, page := range pages {
		sealed = append(sealed, page.Value...)
	}
	plain, err := s.ring.Open(nil, keys.ForSnapshot, sealed, pages[0].Row)
	if err != nil {
		return nil, err
	}
	return decodeSnapshot(plain)
}

func decodeSnapshot(plain []byte) (*proto.ControlSnapshot, error) {
	snapshot := new(proto.ControlSnapshot)
	if err := proto.Unmarshal(plain, snapshot); err != nil {
		return nil, err
	}
	unknown := func(r *proto.KeptControl) bool { return r.Control == nil || *r.Control == proto.Control{} }
	if snapshot.EndOffset <= 0 || slices.ContainsFunc(snapshot.Records, unknown) {
		return nil, errors.New("a later release wrote the snapshot")
	}
	return snapshot, nil
}

// isOfTopic reports whether the topic has a snapshot's last record at that offset. No two records are sealed alike, so a topic
// that has lost its tail and taken other records does not.
func (s snapshots) isOfTopic(ctx context.Context, snapshot *proto.ControlSnapshot) (same bool, err error) {
	err = s.copy.replay(ctx, snapshot.EndOffset-1, snapshot.EndOffset, func(r log.Record) error {
		same = bytes.Equal(digestOf(r), snapshot.LastDigest)
		return nil
	})
	return same, err
}

// replace writes a snapshot, and then removes the cells of older ones.
func (s snapshots) replace(ctx context.Context, older []table.Cell, snapshot *proto.ControlSnapshot) error {
	row := newSnapshotRow(snapshot.EndOffset)
	sealed := s.ring.Seal(nil, keys.ForSnapshot, proto.Append(nil, snapshot), row)
	var number uint32
	for page := range slices.Chunk(sealed, snapshotPageBytes) {
		cell := table.Cell{Row: row, Qualifier: binary.BigEndian.AppendUint32(nil, number), Version: 1, Value: page}
		if err := s.table.Put(ctx, table.Meta, []table.Cell{cell}); err != nil {
			return fmt.Errorf("writing the snapshot: %w", err)
		}
		number++
	}
	if err := s.table.Delete(ctx, table.Meta, older); err != nil {
		return fmt.Errorf("removing older snapshots: %w", err)
	}
	return s.table.Sync(ctx)
}
