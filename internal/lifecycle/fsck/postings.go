package fsck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// datedSeries is how many series one record of a repair names.
const datedSeries = 2048

// postingChecker looks for points that lie outside their label set's postings. A search by time would leave their series out,
// and so would retention.
//
// The postings of recent writes may still be in a Directory's memory. So look only notes suspects, salt by salt, and confirm
// decides on all of them once the Directories have written.
type postingChecker struct {
	log       log.Log
	table     table.Table
	ring      *keys.Ring
	layout    keys.Layout
	querier   *query.Querier
	directory service.Directory
	deadline  time.Duration
}

// suspects is what a run has noted for a postingChecker.
type suspects struct {
	// undated is the series that needed no postings at the first look. It is nil until then.
	undated map[keys.ID]bool
	// unposted gives, for each series, the shortest periods in which it had points and no posting.
	unposted map[keys.ID][]gts.Span
}

// postedTimes holds, by labels id, the times for which a label set is posted: in order, and with a gap between any two.
type postedTimes map[uint64][]gts.Span

func (p postedTimes) covers(labelsID uint64, span gts.Span) bool {
	return slices.ContainsFunc(p[labelsID], func(posted gts.Span) bool { return posted.Covers(span) })
}

func (c *postingChecker) postedTimes(ctx context.Context, salt byte) (postedTimes, error) {
	posted := postedTimes{}
	err := periods.Each(ctx, c.table, salt, gts.AllTime(), func(p periods.Posting, _ *table.Cell) error {
		posted[p.LabelsID] = append(posted[p.LabelsID], p.Period.Span())
		return nil
	})
	for labelsID, spans := range posted {
		posted[labelsID] = joinTouching(spans)
	}
	return posted, err
}

// joinTouching sorts spans, and joins those that overlap or follow one another.
func joinTouching(spans []gts.Span) (joined []gts.Span) {
	slices.SortFunc(spans, func(a, b gts.Span) int { return cmp.Compare(a.First, b.First) })
	for _, span := range spans {
		before, _ := gts.AddTime(span.First, -1)
		if n := len(joined); n > 0 && before <= joined[n-1].Last {
			joined[n-1] = joined[n-1].Join(span)
			continue
		}
		joined = append(joined, span)
	}
	return joined
}

func (c *postingChecker) view(ctx context.Context) (query.View, error) {
	ends, err := c.log.Ends(ctx)
	return c.querier.ForAllApps(ends), err
}

// look notes the suspects among some series of one salt, which are in row order.
func (c *postingChecker) look(ctx context.Context, r *run, salt byte, ids []keys.ID) error {
	if len(ids) == 0 {
		return nil
	}
	view, err := c.view(ctx)
	if err != nil {
		return err
	}
	if r.suspects.undated == nil {
		undated, err := view.IDs(ctx, query.Undated())
		if err != nil {
			return err
		}
		r.suspects = suspects{undated: map[keys.ID]bool{}, unposted: map[keys.ID][]gts.Span{}}
		for _, id := range undated {
			r.suspects.undated[id] = true
		}
	}
	posted, err := c.postedTimes(ctx, salt)
	if err != nil {
		return r.scanned([]table.Range{table.Prefix(keys.PeriodsPrefix(salt))}, err)
	}

	dated := slices.DeleteFunc(slices.Clone(ids), func(id keys.ID) bool { return r.suspects.undated[id] })
	return view.EachBatch(ctx, dated, query.Hints{}, func(ctx context.Context, b *query.Batch) error {
		err := r.suspects.noteUnposted(ctx, view, b, posted)
		if errors.Is(err, fault.Corrupt) { // which the check of the values has reported
			return nil
		}
		return err
	})
}

// noteUnposted reads the points only of those of a batch's series whose cells reach beyond their postings.
func (s *suspects) noteUnposted(ctx context.Context, view query.View, b *query.Batch, posted postedTimes) error {
	bounds, err := b.Bounds(ctx)
	if err != nil {
		return err
	}
	var beyond []keys.ID
	for i, id := range b.IDs {
		if !posted.covers(id.Labels, bounds[i]) {
			beyond = append(beyond, id)
		}
	}
	return view.Read(ctx, beyond, gts.AllTime(), query.Hints{}, func(i int, block *gts.Points) (bool, error) {
		id := beyond[i]
		period := gts.Nothing()
		for _, t := range block.Times {
			if period.Contains(t) {
				continue
			}
			period = periods.Rounded(gts.Span{First: t, Last: t})
			if !posted.covers(id.Labels, period) {
				s.unposted[id] = append(s.unposted[id], period)
			}
		}
		return true, nil
	})
}

// confirm reports, as one problem, the suspects that still lack a posting once the Directories have written all that they knew.
func (c *postingChecker) confirm(ctx context.Context, r *run) error {
	if len(r.suspects.unposted) == 0 {
		return nil
	}
	ids, err := c.listedAndDated(ctx, slices.Collect(maps.Keys(r.suspects.unposted)))
	if err != nil {
		return err
	}
	for partition := range c.layout.ByPartition(ids) {
		if err := c.directory.Checkpoint(ctx, partition); err != nil {
			return fmt.Errorf("having the series of partition %d written: %w", partition, err)
		}
	}

	var missing []record.Dating
	var posted postedTimes
	for i, id := range ids {
		if salt := c.layout.Salt(id); i == 0 || salt != c.layout.Salt(ids[i-1]) {
			posted, err = c.postedTimes(ctx, salt)
			if err != nil {
				return err
			}
		}
		span, err := c.stillUnposted(ctx, id, r.suspects.unposted[id], posted)
		if err != nil {
			return err
		}
		if !span.Empty() {
			missing = append(missing, record.Dating{ID: id, Span: span})
		}
	}
	if len(missing) == 0 {
		return nil
	}
	what := fmt.Sprintf("%d series have points that a search by time would miss, such as %v", len(missing), missing[0].ID)
	return r.problem(what, func() (string, error) { return "entered in the index", c.post(ctx, missing) })
}

// listedAndDated returns, in row order, those of some series that need postings.
func (c *postingChecker) listedAndDated(ctx context.Context, ids []keys.ID) ([]keys.ID, error) {
	view, err := c.view(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := view.IDs(ctx, query.Among(ids))
	if err != nil {
		return nil, err
	}
	undated, err := view.IDs(ctx, query.Undated())
	return keys.Without(listed, undated), err
}

// stillUnposted returns a span that holds those of some periods in which a series is not posted and has points.
// It reads them again, since retention and erasures remove the postings of the points that they have deleted.
func (c *postingChecker) stillUnposted(ctx context.Context, id keys.ID, noted []gts.Span, posted postedTimes) (gts.Span, error) {
	unposted := slices.DeleteFunc(noted, func(period gts.Span) bool { return posted.covers(id.Labels, period) })
	if len(unposted) == 0 {
		return gts.Nothing(), nil
	}
	view, err := c.view(ctx)
	if err != nil {
		return gts.Nothing(), err
	}
	unposted = joinTouching(unposted)
	all := unposted[0].Join(unposted[len(unposted)-1])
	for _, span := range unposted {
		occupied, err := view.Occupied(ctx, []keys.ID{id}, span)
		if err != nil || len(occupied) > 0 {
			return all, err
		}
	}
	return gts.Nothing(), nil
}

// post is the repair. Datings tell the Directories, which hold the times in memory, and retention. It also writes the postings
// itself, since a Directory may remember having written them.
func (c *postingChecker) post(ctx context.Context, missing []record.Dating) error {
	byPartition := map[int32][]record.Dating{}
	for _, d := range missing {
		partition := c.layout.Partition(d.ID)
		byPartition[partition] = append(byPartition[partition], d)
	}
	for partition, datings := range byPartition {
		for some := range slices.Chunk(datings, datedSeries) {
			if err := c.postSome(ctx, partition, some); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *postingChecker) postSome(ctx context.Context, partition int32, datings []record.Dating) error {
	appending, cancel := context.WithTimeout(ctx, c.deadline)
	defer cancel()
	m := record.Metadata{Datings: datings}
	records := []log.Record{m.Seal(c.ring, partition)}
	if err := c.log.Append(appending, records); err != nil {
		return err
	}
	// The table must record that the partition has reached an offset before it takes a version from there.
	if err := c.directory.Checkpoint(ctx, partition); err != nil {
		return fmt.Errorf("having the series of partition %d written: %w", partition, err)
	}
	var postings []table.Cell
	for _, d := range datings {
		for _, period := range periods.Covering(d.Span, d.Span) {
			posting := periods.Posting{Period: period, LabelsID: d.ID.Labels}
			postings = append(postings, posting.Cell(c.layout, c.layout.Delta(records[0].Offset)))
		}
	}
	return c.table.Put(ctx, table.Meta, postings)
}
