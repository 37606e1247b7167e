package fsck

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/lifecycletest"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

type fixture struct {
	*lifecycletest.Fixture
	t *testing.T
}

func newFixture(t *testing.T) *fixture {
	base := lifecycletest.New(t)
	base.Directory.Undated = true // since nothing writes postings
	base.Follow(base.Topic)
	return &fixture{Fixture: base, t: t}
}

// run returns the summary, and each problem with its repair on a line.
func (f *fixture) run(options contract.FsckOptions) (contract.FsckSummary, string) {
	checker := New(Parts{
		Topic: f.Topic, Querier: f.Querier, Deletes: f.Deletes, Directory: f.Directory,
		Log: f.Log, Table: f.Table, Ring: f.Ring, Layout: f.Layout, Deadline: f.Deadline,
	})
	var summary contract.FsckSummary
	var problems strings.Builder
	require.NoError(f.t, checker.Run(f.t.Context(), options, func(e contract.FsckEvent) error {
		if e.Problem != "" {
			problems.WriteString(e.Problem + ": " + e.Repaired + "\n")
		}
		if e.Summary != nil {
			summary = *e.Summary
		}
		return nil
	}))
	return summary, problems.String()
}

func (f *fixture) put(id keys.ID, times ...int64) table.Cell {
	return f.PutPoints(id, f.Layout.Delta(f.NextOffset()), times...)
}

func (f *fixture) damageName(id keys.ID) {
	f.Put(table.Meta, table.Cell{Row: f.Layout.SeriesRow(id), Version: 2, Value: []byte("damaged")})
}

func TestRemovingADamagedCellDoesNotUncoverWhatItOverwrote(t *testing.T) {
	f := newFixture(t)
	s := f.Write("c{}", 1, 2, 3)
	damaged := f.put(s.ID, 2, 3)
	damaged.Value = []byte("damaged")
	f.Put(table.Values, damaged)

	summary, problems := f.run(contract.FsckOptions{})
	require.Equal(t, contract.FsckSummary{Cells: 2, Points: 3, Problems: 1}, summary)
	require.Contains(t, problems, "from 2 to 3, cannot be read")
	summary, _ = f.run(contract.FsckOptions{Repair: true})
	require.EqualValues(t, 1, summary.Repaired)

	tally, err := f.Querier.ForAllApps(f.Ends()).Tally(t.Context(), []keys.ID{s.ID}, gts.AllTime())
	require.NoError(t, err)
	require.Equal(t, gts.Span{First: 1, Last: 1}, tally.Span)
}

func TestACellWithADamagedKeyIsRemoved(t *testing.T) {
	f := newFixture(t)
	f.Put(table.Values, table.Cell{Row: f.Layout.ValueRow(keys.ID{Class: 2}, 0), Qualifier: []byte("?"), Version: 2, Value: []byte{1}})
	_, problems := f.run(contract.FsckOptions{Repair: true})
	require.Regexp(t, "^the key of a cell cannot be read: .*: removed\n$", problems)
	summary, _ := f.run(contract.FsckOptions{})
	require.Zero(t, summary)
}

func TestUnlistedPointsAreDeletedOnlyUpToTheNumberGiven(t *testing.T) {
	f := newFixture(t)
	id := f.Series("unlisted{}").ID
	f.put(id, 1, 2)
	summary, _ := f.run(contract.FsckOptions{Repair: true, DeleteUnlisted: 1})
	require.Equal(t, contract.FsckSummary{Cells: 1, Points: 2, Problems: 1, UnlistedSeries: 1, UnlistedPoints: 2}, summary)
	require.Empty(t, f.Deleted())

	summary, _ = f.run(contract.FsckOptions{Repair: true, DeleteUnlisted: 2})
	require.Equal(t, contract.FsckSummary{Cells: 1, Points: 2, Problems: 1, Repaired: 1}, summary)
	require.Equal(t, map[keys.ID][]gts.Span{id: {gts.AllTime()}}, f.Deleted())
}

func TestASeriesThatIsListedMeanwhileIsSpared(t *testing.T) {
	// At the last look it is no problem. After that it is one, and is not deleted.
	for listedAt, problems := range map[int]int64{looks: 0, looks + 1: 1} {
		f := newFixture(t)
		s := f.Series("c{}")
		f.put(s.ID, 1)
		questions := 0
		f.Directory.OnFind = func(*service.Query) error {
			questions++
			if questions == listedAt {
				f.Directory.List(s)
			}
			return nil
		}
		summary, _ := f.run(contract.FsckOptions{Repair: true, DeleteUnlisted: 1})
		require.Equal(t, problems, summary.Problems)
		require.Zero(t, summary.Repaired)
		require.Empty(t, f.Deleted())
	}
}

func TestADamagedNameIsWrittenAgainIfADirectoryHasIt(t *testing.T) {
	f := newFixture(t)
	f.damageName(f.Write("c{}").ID)
	_, problems := f.run(contract.FsckOptions{Repair: true})
	require.Contains(t, problems, "written again")
	summary, _ := f.run(contract.FsckOptions{})
	require.Equal(t, contract.FsckSummary{Series: 1}, summary)
}

func TestThePointsOfALostNameAreKept(t *testing.T) {
	f := newFixture(t)
	id := f.Series("c{}").ID
	f.put(id, 1)
	f.damageName(id)
	summary, problems := f.run(contract.FsckOptions{Repair: true, DeleteUnlisted: 100})
	require.Contains(t, problems, "next write lists its points again")
	require.EqualValues(t, 1, summary.Problems)
	require.Empty(t, f.Deleted())
}
