package fsck

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const hour = int64(time.Hour / time.Microsecond)

func newDatedFixture(t *testing.T) *fixture {
	f := newFixture(t)
	f.Directory.Undated = false
	return f
}

func (f *fixture) post(id keys.ID, times ...int64) {
	for _, t := range times {
		span := gts.Span{First: t, Last: t}
		f.Put(table.Meta, periods.Posting{Period: periods.Covering(span, span)[0], LabelsID: id.Labels}.Cell(f.Layout, 2))
	}
}

func TestAPointBetweenPostingsIsReportedAndPosted(t *testing.T) {
	f := newDatedFixture(t)
	f.post(f.Write("c{n=sparse}", 0, 20*hour).ID, 0, 20*hour)
	id := f.Write("c{n=gap}", 0, 10*hour, 20*hour).ID
	f.post(id, 0, 20*hour)

	_, problems := f.run(contract.FsckOptions{})
	require.Equal(t, "1 series have points that a search by time would miss, such as "+id.String()+": \n", problems)
	summary, _ := f.run(contract.FsckOptions{Repair: true})
	require.EqualValues(t, 1, summary.Repaired)
	_, problems = f.run(contract.FsckOptions{})
	require.Empty(t, problems)

	var told []record.Dating
	require.NoError(t, log.Replay(t.Context(), f.Log, log.Metadata, 0, 0, f.Ends()[log.Metadata][0], func(r log.Record) error {
		m, err := record.OpenMetadata(f.Ring, r)
		told = append(told, m.Datings...)
		return err
	}))
	require.Equal(t, []record.Dating{{ID: id, Span: periods.Rounded(gts.Span{First: 10 * hour, Last: 10 * hour})}}, told)
}

func TestASuspectThatIsPostedOrDeletedMeanwhileIsNoProblem(t *testing.T) {
	for name, meanwhile := range map[string]func(*fixture, keys.ID, table.Cell){
		"posted": func(f *fixture, id keys.ID, _ table.Cell) { f.post(id, 1) },
		"deleted": func(f *fixture, _ keys.ID, points table.Cell) {
			require.NoError(t, f.Table.Delete(t.Context(), table.Values, []table.Cell{points}))
		},
	} {
		f := newDatedFixture(t)
		id := f.Write("c{}").ID
		points := f.put(id, 1)
		questions := 0
		f.Directory.OnFind = func(q *service.Query) error {
			if q.Undated {
				questions++
			}
			if q.Undated && questions == 2 {
				meanwhile(f, id, points)
			}
			return nil
		}
		_, problems := f.run(contract.FsckOptions{})
		require.Equal(t, 2, questions, name)
		require.Empty(t, problems, name)
	}
}
