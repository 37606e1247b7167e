package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/disk"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/store"
)

// reclaimInterval is the least time from one attempt to get space back to the next.
const reclaimInterval = time.Second

// newDisk returns standalone's disk, which is not open yet.
func (s *Server) newDisk() *disk.Disk {
	parts := disk.Parts{
		FS: s.files(), LogDir: s.logDir(), TableDir: s.tableDir(), ReserveDir: s.files().PathJoin(s.Dir, "reserve"), Logger: s.Logger,
	}
	if s.metrics != nil {
		parts.Metrics = s.metrics
	}
	return disk.New(parts)
}

// addDisk has a standalone server report on its disk, and get space back when that is full.
func (a *assembly) addDisk() {
	a.roles.report(major, a.server.disk.Problems)
	if t := a.server.localTable; t != nil {
		a.roles.report(major, t.Problems)
	}
	a.roles.addEndless(a.server.disk.Run, nil)
	a.roles.addEndless(a.keepReclaiming, nil)
}

// keepReclaiming does at once, while the disk is full, what a server otherwise spreads over time. It runs until ctx ends.
func (a *assembly) keepReclaiming(ctx context.Context) {
	for a.server.disk.AwaitFull(ctx) == nil {
		began := time.Now()
		pause := reclaimInterval
		if err := a.reclaim(ctx); err != nil && ctx.Err() == nil {
			a.server.Logger.Warn("cannot get space back for now", "reason", err)
			pause = max(pause, 10*time.Since(began)) // since a compaction that does not fit fails late
		}
		if !wait.Sleep(ctx, pause) {
			return
		}
	}
}

// reclaim moves the log to the table, where points take less space, and rewrites the table without what was deleted.
func (a *assembly) reclaim(ctx context.Context) error {
	flushErr := a.flushAll(ctx)
	return errors.Join(flushErr, a.deployment.Table.Compact(ctx))
}

func (a *assembly) flushAll(ctx context.Context) error {
	for partition := range a.deployment.Layout.Partitions {
		// The Store first: the metadata topic is trimmed only behind its commit.
		if err := a.store.Upkeep(ctx, service.Upkeep{Partition: partition, Flush: true}); err != nil {
			return fmt.Errorf("flushing partition %d: %w", partition, err)
		}
		if err := a.directory.Checkpoint(ctx, partition); err != nil {
			return fmt.Errorf("writing the names of partition %d: %w", partition, err)
		}
	}
	return nil
}

// sparingSpace keeps standalone's Store from spending the reserve on cells that it writes anew.
func (a *assembly) sparingSpace(parts store.Parts) store.Parts {
	if d := a.server.disk; d != nil {
		parts.ShortOfSpace = func() bool { return d.Room() != nil }
		parts.Table = sparingTable{Table: parts.Table, disk: d}
	}
	return parts
}

// sparingTable takes packed cells, which a sweep of part of a row makes, only while a compaction still has room to free the old ones.
type sparingTable struct {
	table.Table
	disk *disk.Disk
}

func (t sparingTable) Put(ctx context.Context, family table.Family, cells []table.Cell) error {
	isPacked := func(c table.Cell) bool { return c.Version.IsPacked() && len(c.Value) > 0 }
	if err := t.disk.RoomToRewrite(); err != nil && family == table.Values && slices.ContainsFunc(cells, isPacked) {
		return err
	}
	return t.Table.Put(ctx, family, cells)
}

// logForWrites returns the log for clients' points and names. Deletes do not go this way, so they get into a full disk.
func (a *assembly) logForWrites() log.Log {
	if a.server.disk == nil {
		return a.deployment.Log
	}
	return refusingLog{Log: a.deployment.Log, disk: a.server.disk}
}

// refusingLog takes no records while the disk is full.
type refusingLog struct {
	log.Log
	disk *disk.Disk
}

func (l refusingLog) Append(ctx context.Context, records []log.Record) error {
	if err := l.disk.Room(); err != nil {
		return err
	}
	return l.Log.Append(ctx, records)
}
