package e2e

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/dev/history"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// secondsToTrimAgain is longer than the next fault, during which a daemon may be unable to.
const secondsToTrimAgain = 180

// auditor erases one series after another while faults strike. Whenever a receipt says purged, it looks into Kafka and HBase itself.
type auditor struct {
	chaos *chaos
	user  suite.User
	// series counts those that it has written, and audited the receipts that it has checked.
	series  int
	audited atomic.Int64

	// start sets the rest.
	log    log.Log
	table  table.Table
	layout keys.Layout
	stop   func()
}

func (a *auditor) start() {
	c := a.chaos
	a.log = must(kafkalog.Open(c.Context(), c.nodes.kafkaConfig(), c.name))(c)
	a.table = c.table()
	a.layout = c.layout()
	ctx, cancel := context.WithCancel(c.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer a.log.Close()
		for wait.Sleep(ctx, 200*time.Millisecond) {
			a.series++
			_ = a.audit(ctx, a.series) // a request that got no answer may take effect at any time, so its series is given up
		}
	}()
	a.stop = func() { cancel(); <-done }
	c.Cleanup(a.stop)
}

// finish waits for one more audit, and returns how many there were.
func (a *auditor) finish() int64 {
	before := a.audited.Load()
	await(a.chaos, "another receipt is audited", func() bool { return a.audited.Load() > before })
	a.stop()
	return a.audited.Load()
}

func (a *auditor) audit(ctx context.Context, n int) error {
	series := gts.Series{App: "audit", Class: "c", Labels: gts.Labels{{Key: "n", Value: fmt.Sprint(n)}}}
	name := fmt.Sprintf("c{n=%d}", n)
	written, err := a.write(ctx, name)
	if err != nil {
		return err
	}
	wait.Sleep(ctx, time.Duration(n%5)*time.Second) // so that some are flushed or packed by then
	asking, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	r, err := a.user.Writer().Erase(asking, contract.ErasureRequest{Selector: name})
	if err != nil {
		return err
	}
	if err := a.awaitPurged(ctx, r); err != nil {
		return err
	}

	left, err := a.leftovers(ctx, a.chaos.Ring.ID(&series), written)
	if err != nil {
		return err
	}
	for _, what := range left {
		a.chaos.workload.Report(history.FalseReceipt, fmt.Sprintf("erasure %s left %s", r.ID, what))
	}
	a.audited.Add(1)
	return nil
}

// write writes a series to its sparse row and to a value row, and returns offsets that its records lie at or above.
func (a *auditor) write(ctx context.Context, name string) (log.Tips, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	before, err := a.log.Tips(ctx)
	if err != nil {
		return before, err
	}
	lines := fmt.Sprintf("%d// %s 1\n", a.layout.RowSpan, name)
	for at := range 100 {
		lines += fmt.Sprintf("=%d// 2\n", at)
	}
	return before, a.user.Writer().Update(ctx, strings.NewReader(lines))
}

func (a *auditor) awaitPurged(ctx context.Context, r receipt.Receipt) error {
	return wait.Retry(ctx, func(error) bool { return true }, func() error {
		_, err := a.user.Reader().AwaitPurged(ctx, r, nil)
		return err
	})
}

// holdsRecords reports whether a partition starts at or below where it once ended. Kafka forgets a trim if all the replicas are killed
// within a minute. So one that has had a new leader since is given the time in which Weft must have trimmed it again.
func (a *auditor) holdsRecords(ctx context.Context, topic log.Topic, partition int32, written log.Tips) (bool, error) {
	for look := 0; ; look++ {
		starts, err := a.log.Starts(ctx)
		if err != nil || starts[topic][partition] > written.Ends[topic][partition] {
			return false, err
		}
		now, err := a.log.Tips(ctx)
		if err != nil {
			return false, err
		}
		if now.Terms[topic][partition] == written.Terms[topic][partition] || look == secondsToTrimAgain {
			return true, nil
		}
		wait.Sleep(ctx, time.Second)
	}
}

// leftovers names what the log and the table still hold of a series that was written from some offsets on.
func (a *auditor) leftovers(ctx context.Context, id keys.ID, written log.Tips) (left []string, err error) {
	partition := a.layout.Partition(id)
	for _, topic := range []log.Topic{log.Data, log.Metadata} {
		holds, err := a.holdsRecords(ctx, topic, partition, written)
		if err != nil {
			return nil, err
		}
		if holds {
			left = append(left, fmt.Sprintf("records in %s partition %d", topic, partition))
		}
	}

	for _, scan := range []table.Scan{
		{Family: table.Values, Ranges: []table.Range{table.Prefix(a.layout.MarkerRow(id))}},
		{Family: table.Meta, Ranges: []table.Range{table.Row(a.layout.SeriesRow(id)), table.Row(a.layout.NamesRow(id.Labels))}},
	} {
		err := table.Each(ctx, a.table, scan, func(c table.Cell) error {
			if len(c.Value) > 0 {
				left = append(left, fmt.Sprintf("a cell in row %x", c.Row))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return left, nil
}
