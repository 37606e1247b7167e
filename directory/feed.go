package directory

import (
	"context"
	"errors"
	"sync"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

const (
	// feedBytes is how far a feed reads ahead, unless that has proved too little.
	feedBytes = 16 << 20
	// recordBytes is the size of a log.Record without its value.
	recordBytes = 48
)

// feed reads the metadata topic ahead of a replica. An erasure trims the topic at once, whoever is still loading the
// series or applying a burst, and what a feed has read no trim can take away.
type feed struct {
	limit  int
	holder *memory.Holder
	// overtaken ends, with the log's error as its cause, if records were trimmed before they were read.
	overtaken context.Context
	cancel    context.CancelFunc
	reading   sync.WaitGroup

	// changed is notified when any field below changes.
	changed wait.Signal
	// mu guards the fields below.
	mu      sync.Mutex
	batches [][]log.Record
	bytes   int
	filled  bool  // whether it has ever had to wait for room
	failure error // what comes after batches
}

// startFeed reads each partition from its offset on, but for those at log.Ignored. It pauses while it holds limit
// bytes or more. The feed must be stopped.
func startFeed(ctx context.Context, l log.Log, from []int64, limit int, holder *memory.Holder) *feed {
	offsets := map[int32]int64{}
	for partition, offset := range from {
		if offset != log.Ignored {
			offsets[int32(partition)] = offset
		}
	}
	overtaken, overtake := context.WithCancelCause(context.Background())
	ctx, cancel := context.WithCancel(ctx)
	f := &feed{limit: limit, holder: holder, overtaken: overtaken, cancel: cancel}
	f.reading.Go(func() {
		err := log.FollowBatches(ctx, l, log.Metadata, offsets, func(batch []log.Record) error { return f.add(ctx, batch) })
		if errors.Is(err, log.ErrOutOfRange) {
			overtake(err)
		}
		f.mu.Lock()
		f.failure = err
		f.mu.Unlock()
		f.changed.Notify()
	})
	return f
}

func sizeOf(batch []log.Record) int {
	size := len(batch) * recordBytes
	for _, r := range batch {
		size += len(r.Value)
	}
	return size
}

// add takes a batch in, and returns once there is room for another.
func (f *feed) add(ctx context.Context, batch []log.Record) error {
	f.mu.Lock()
	f.batches = append(f.batches, batch)
	f.bytes += sizeOf(batch)
	f.holder.Set(int64(f.bytes))
	if f.bytes >= f.limit {
		f.filled = true
	}
	f.mu.Unlock()
	f.changed.Notify()
	return f.changed.Until(ctx, func() bool { return f.size() < f.limit })
}

// next waits for the next batch. Once it has returned all that was read, it returns what ended the reading.
func (f *feed) next(ctx context.Context) ([]log.Record, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := f.changed.Until(ctx, f.hasNext); err != nil {
		return nil, err
	}
	defer f.changed.Notify()
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.batches) == 0 {
		return nil, f.failure
	}
	batch := f.batches[0]
	f.batches[0] = nil
	f.batches = f.batches[1:]
	f.bytes -= sizeOf(batch)
	f.holder.Set(int64(f.bytes))
	return batch, nil
}

func (f *feed) hasNext() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.batches) > 0 || f.failure != nil
}

func (f *feed) batchCount() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.batches)
}

// size returns the bytes that it holds.
func (f *feed) size() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.bytes
}

// wasTooSmall reports whether it was overtaken after it had run out of room.
func (f *feed) wasTooSmall() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.filled && f.overtaken.Err() != nil
}

// stop returns once the reading has ended.
func (f *feed) stop() {
	f.cancel()
	f.reading.Wait()
	f.holder.Set(0)
}
