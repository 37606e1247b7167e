package deploy_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
)

// broker is a log of one partition for each topic, which can start again with fewer records.
type broker struct {
	log.Log
	// terms holds the term of each record.
	terms [log.Presence][]int64
	term  int64
	// leaderless holds the topics whose partition has no leader.
	leaderless [log.Presence]bool
}

func (b *broker) restart(topic log.Topic, lose int) {
	b.terms[topic] = b.terms[topic][:len(b.terms[topic])-lose]
	b.term++
}

func (b *broker) Append(_ context.Context, records []log.Record) error {
	for i, r := range records {
		records[i].Offset = int64(len(b.terms[r.Topic]))
		b.terms[r.Topic] = append(b.terms[r.Topic], b.term)
	}
	return nil
}

func (b *broker) Tips(context.Context) (tips log.Tips, err error) {
	for topic, terms := range b.terms {
		tips.Ends[topic], tips.Terms[topic] = []int64{int64(len(terms))}, []int64{b.term}
		if b.leaderless[topic] {
			tips.Ends[topic], tips.Terms[topic] = []int64{log.Unknown}, []int64{log.NoTerm}
		}
	}
	return tips, nil
}

func (b *broker) TermEnd(_ context.Context, topic log.Topic, _ int32, term int64) (end int64, err error) {
	for _, of := range b.terms[topic] {
		if of <= term {
			end++
		}
	}
	return end, nil
}

// away is a table that can be unreachable.
type away struct {
	table.Table
	gone *bool
}

func (a away) Scan(ctx context.Context, s table.Scan) table.Scanner {
	if *a.gone {
		ended, cancel := context.WithCancel(ctx)
		cancel()
		ctx = ended
	}
	return a.Table.Scan(ctx, s)
}

type site struct {
	*testing.T
	*broker
	base      *deploy.Deployment
	tableGone bool
}

func newSite(t *testing.T) *site {
	base := deploytest.New(t, 1)
	return &site{T: t, broker: &broker{Log: base.Log}, base: base}
}

func (s *site) unwatched() *deploy.Deployment {
	d := new(*s.base)
	d.Log, d.Table = s.broker, away{d.Table, &s.tableGone}
	return d
}

func (s *site) server() *deploy.Deployment {
	d := s.unwatched()
	require.NoError(s, d.WatchLog(s.Context()))
	return d
}

// write does what an Ingress does for each request.
func (s *site) write(d *deploy.Deployment, topic log.Topic, records int) error {
	for range records {
		if _, err := d.Log.Ends(s.Context()); err != nil {
			return err
		}
		if err := d.Log.Append(s.Context(), []log.Record{{Topic: topic}}); err != nil {
			return err
		}
	}
	return nil
}

// flush does what a Store does before it writes a cell.
func (s *site) flush(d *deploy.Deployment, topic log.Topic) error {
	ends, err := d.Log.Ends(s.Context())
	if err != nil {
		return err
	}
	return d.Watch.Record(s.Context(), topic, 0, ends[topic][0])
}

func (s *site) stopped(err error) {
	s.Helper()
	require.ErrorIs(s, err, fault.Unavailable)
	require.ErrorContains(s, err, "run weft recover")
	require.ErrorIs(s, s.unwatched().WatchLog(s.Context()), fault.Mismatch, "no server starts")
}

func TestALostTailIsNoticedBeforeTheNextWrite(t *testing.T) {
	for topic := range log.Presence {
		t.Run("from memory/"+topic.String(), func(t *testing.T) {
			s := newSite(t)
			d := s.server()
			require.NoError(t, s.write(d, topic, 5))
			s.restart(topic, 3)
			s.stopped(s.write(d, log.Data, 1))
			s.stopped(d.Watch.Ready())
		})
		t.Run("from the table/"+topic.String(), func(t *testing.T) {
			s := newSite(t)
			idle, busy := s.server(), s.server()
			require.NoError(t, s.write(busy, topic, 5))
			require.NoError(t, s.flush(busy, topic))
			s.restart(topic, 1)
			s.stopped(s.write(idle, log.Data, 1))
		})
	}
}

func TestARecordThatTakesALostOffsetIsNotAcknowledged(t *testing.T) {
	s := newSite(t)
	d := s.server()
	require.NoError(t, s.write(d, log.Data, 5))
	s.restart(log.Data, 3)
	s.stopped(d.Log.Append(t.Context(), []log.Record{{Topic: log.Data}}))
}

func TestANewLeaderThatLacksNothingIsNoLoss(t *testing.T) {
	s := newSite(t)
	d := s.server()
	for _, s.tableGone = range []bool{false, true, false} {
		require.NoError(t, s.write(d, log.Data, 2))
		s.restart(log.Data, 0)
	}
	require.NoError(t, s.flush(d, log.Data))
	s.server()
}

func TestALossStaysEvidentOnceTheLogHasGrownPastIt(t *testing.T) {
	s := newSite(t)
	idle, busy := s.server(), s.server()
	require.NoError(t, s.write(busy, log.Data, 5))
	require.NoError(t, s.flush(busy, log.Data))
	s.restart(log.Data, 3)
	s.tableGone = true
	require.NoError(t, s.write(idle, log.Data, 8), "writes go on without the table")
	s.tableGone = false
	s.stopped(s.flush(idle, log.Data))

	remains, err := s.unwatched().Remains(t.Context(), s.ID())
	require.NoError(t, err)
	require.Equal(t, []int64{2, 10}, []int64{remains.Forks[log.Data][0], remains.Ends[log.Data][0]})
	require.Contains(t, remains.Lost, log.Data)
}

func TestAPartitionWithoutALeaderIsCheckedOnceItHasOne(t *testing.T) {
	s := newSite(t)
	busy := s.server()
	require.NoError(t, s.write(busy, log.Data, 5))
	require.NoError(t, s.flush(busy, log.Data))
	s.leaderless[log.Data] = true
	s.restart(log.Data, 3)

	newcomer := s.server()
	ends, err := log.EndsOf(t.Context(), newcomer.Log, log.Metadata)
	require.NoError(t, err, "the others serve")
	require.EqualValues(t, log.Unknown, ends[log.Data][0])
	s.leaderless[log.Data] = false
	s.stopped(s.write(newcomer, log.Data, 1))
}

func TestAPartitionThatLosesItsLeaderUncheckedIsNotRecorded(t *testing.T) {
	s := newSite(t)
	idle, busy := s.server(), s.server()
	require.NoError(t, s.write(busy, log.Data, 5))
	require.NoError(t, s.flush(busy, log.Data))
	s.restart(log.Data, 3)
	s.tableGone = true
	require.NoError(t, s.write(idle, log.Data, 8))
	s.tableGone = false

	s.leaderless[log.Data] = true
	require.ErrorContains(t, idle.Watch.Record(t.Context(), log.Data, 0, 9), "no leader")
	s.leaderless[log.Data] = false
	s.stopped(s.flush(idle, log.Data))
}
