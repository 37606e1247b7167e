package store

import (
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/proto"
)

// commit records the offset below which everything is in the table, and trims the log to it.
func (s *session) commit() error {
	return s.locked(&s.committing, func() error {
		var next state.Checkpoints
		if err := s.locked(&s.work, func() error { next = s.nextCheckpoint(); return nil }); err != nil {
			return err
		}
		offset := next[state.StoreData].Offset
		if next != s.checkpoint {
			if err := s.Watch.Record(s.ctx, log.Data, s.partition, offset); err != nil {
				return err
			}
			if err := s.Watch.Record(s.ctx, log.Metadata, s.partition, next.DeletesFrom()); err != nil {
				return err
			}
			for _, who := range []state.Consumer{state.StoreData, state.StoreMetadata} {
				if err := state.PutCheckpoint(s.ctx, s.Table, s.Layout, s.partition, who, next[who]); err != nil {
					return err
				}
			}
			if err := s.Table.Sync(s.ctx); err != nil {
				return err
			}
			s.checkpoint = next
			s.committed.Store(offset)
		}
		if offset > s.trimmed {
			s.trim(offset)
		}
		return nil
	})
}

// recordReach must come before any cell that is versioned by what has been applied. s.work must be held.
func (s *session) recordReach() error {
	return s.Watch.Record(s.ctx, log.Data, s.partition, s.reached)
}

// trim only logs a failure, since nothing is lost by it and the next commit tries again.
func (s *session) trim(offset int64) {
	ctx, cancel := s.Within(s.ctx)
	defer cancel()
	if err := s.Log.Trim(ctx, log.Data, s.partition, offset); err != nil {
		s.Logger.Warn("cannot trim the log", "partition", s.partition, "error", err)
		return
	}
	s.trimmed = offset
	if err := s.owned.Commit(ctx, s.partition, offset); err != nil {
		s.Logger.Debug("cannot show the offset to the consumer group", "partition", s.partition, "error", err)
	}
}

// nextCheckpoint needs committing and work.
func (s *session) nextCheckpoint() state.Checkpoints {
	next := s.checkpoint
	data := proto.Checkpoint{Offset: s.next, Fence: next[state.StoreData].Fence}
	for _, h := range s.heads {
		data.Offset = min(data.Offset, h.first)
	}
	data.Unpacked = int64(min(s.dirty.lowest(), s.Layout.Delta(data.Offset)))

	// A replay from that offset must meet again exactly the complete deletes placed from there on.
	placed := s.placed.uncommitted
	for ; len(placed) > 0 && placed[0].before < data.Offset; placed = placed[1:] {
		data.Fence = placed[0].fence
	}
	s.placed.uncommitted = placed

	s.mu.RLock()
	defer s.mu.RUnlock()
	metadata := s.pending.followed
	if len(placed) > 0 {
		metadata = placed[0].fence - 1
	} else if len(s.pending.queue) > 0 {
		metadata = s.pending.queue[0].fence - 1
	}
	next[state.StoreData], next[state.StoreMetadata] = data, proto.Checkpoint{Offset: metadata}
	return next
}
