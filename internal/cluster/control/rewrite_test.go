package control

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/memory"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

func redactSecrets(c *proto.Control) *proto.Control {
	if c.GetRevoked() != "secret" {
		return nil
	}
	return &proto.Control{Revoked: new("redacted")}
}

func startOf(t *testing.T, l log.Log) int64 {
	starts, err := l.Starts(t.Context())
	require.NoError(t, err)
	return starts[log.Control][0]
}

// untrimmed is a log that fails every trim, as if it had forgotten them.
type untrimmed struct{ log.Log }

func (untrimmed) Trim(context.Context, log.Topic, int32, int64) error { return errors.New("no trim") }

func TestRewritingTrimsOnlyIfARecordChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		topic, _ := follow(t, p)
		revoke(t, topic, "a", "b")
		require.NoError(t, topic.Rewrite(t.Context(), keepAll, redactSecrets))
		require.Zero(t, startOf(t, p.Log))

		revoke(t, topic, "secret", "c")
		require.NoError(t, topic.Rewrite(t.Context(), keepAll, redactSecrets))
		require.GreaterOrEqual(t, startOf(t, p.Log), int64(3))
		revoke(t, topic, "d")
		require.Equal(t, strings.Fields("a b redacted c d"), atStart(t, p))

		var picked []string
		require.NoError(t, topic.Pick(t.Context(), []int64{4, 1}, func(_ int64, c *proto.Control) error {
			picked = append(picked, c.GetRevoked())
			return nil
		}))
		require.Equal(t, []string{"b", "d"}, picked)
		require.NoError(t, topic.CopyAgain(t.Context()))
		require.Equal(t, strings.Fields("a b redacted c d"), atStart(t, p))
	})
}

func TestTheSnapshotIsRewrittenToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		topic, stop := leadSnapshots(t, &p, nil)
		revoke(t, topic, "a", "secret", "b", "a")
		stop()
		require.Equal(t, strings.Fields("secret b a"), atStart(t, p))
		require.NoError(t, topic.Rewrite(t.Context(), keepAll, redactSecrets))
		require.Equal(t, strings.Fields("redacted b a"), atStart(t, p))

		redactB := func(c *proto.Control) *proto.Control {
			if c.GetRevoked() != "b" {
				return nil
			}
			return &proto.Control{Revoked: new("B")}
		}
		failing := func([]*proto.KeptControl) ([]*proto.KeptControl, error) { return nil, errors.New("cut off") }
		require.ErrorContains(t, topic.Rewrite(t.Context(), failing, redactB), "cut off")
		require.NoError(t, topic.Rewrite(t.Context(), keepAll))
		require.Equal(t, strings.Fields("redacted B a"), atStart(t, p), "of a record that was trimmed already, by a later call")
	})
}

func TestATopicThatKeepsItsOldRecordsIsReadAndSalvaged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		p.Log = untrimmed{p.Log}
		topic, _ := follow(t, p)
		revoke(t, topic, "a", "secret")
		require.ErrorContains(t, topic.Rewrite(t.Context(), keepAll, redactSecrets), "no trim")

		staged, err := p.Ring.Staged()
		require.NoError(t, err)
		require.NoError(t, p.Ring.Adopt(staged.Activated(), 0))
		revoke(t, topic, "b")
		require.ErrorContains(t, topic.Rewrite(t.Context(), keepAll), "no trim")
		require.NoError(t, p.Ring.Adopt(p.Ring.WithoutEncryptionKeysBefore(1), 1))
		require.Equal(t, strings.Fields("a redacted b"), atStart(t, p))

		forked, err := copyOf(p).Salvage(t.Context(), 0, 3)
		require.NoError(t, err)
		require.False(t, forked)
		p.Log = memory.NewLog(1)
		_, err = copyOf(p).Refill(t.Context())
		require.NoError(t, err)
		require.Equal(t, strings.Fields("a redacted b"), atStart(t, p))
	})
}

func TestATrimmedRecordThatTheCopyLacksIsNeverSkipped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		topic, _ := follow(t, p)
		revoke(t, topic, "a", "b", "secret", "c")
		require.NoError(t, topic.Rewrite(t.Context(), keepAll, redactSecrets))
		require.NoError(t, p.Table.Delete(t.Context(), table.Meta, []table.Cell{{Row: copyRow(1), Version: 1}}))

		restarted, got := follow(t, p)
		require.ErrorContains(t, restarted.Ready(), "lacks record 1")
		require.Equal(t, []string{"a"}, *got)
		_, err := copyOf(p).Salvage(t.Context(), startOf(t, p.Log), 4)
		require.ErrorIs(t, err, fault.Mismatch)
	})
}

func TestADamagedCopyIsNotTrimmedBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newParts()
		topic, _ := follow(t, p)
		revoke(t, topic, "a", "secret", "b")
		topic.Secure(t.Context())
		require.NoError(t, copyOf(p).put(t.Context(), 0, keys.NewRing().Seal(nil, keys.ForRecord, nil, nil)))
		require.ErrorIs(t, topic.Rewrite(t.Context(), keepAll, redactSecrets), fault.Corrupt)
		require.Zero(t, startOf(t, p.Log))
	})
}
