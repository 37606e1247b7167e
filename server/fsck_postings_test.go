package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func TestFsckEntersLostPostingsAgain(t *testing.T) {
	t.Parallel()
	var d *deploy.Deployment
	l := wrapped(t, func(opened *deploy.Deployment) { d = opened }, "--flush-size=1", "--checkpoint-interval=1h")
	u := l.User(t, "app")
	u.Write("1// c{} 1")
	id := d.Ring.ID(&gts.Series{App: "app", Class: "c"})
	salt := d.Layout.Salt(id)
	suite.Eventually(t, func() bool { return len(stored(t, d, table.Values, d.Layout.MarkerRow(id))) > 0 })
	require.Empty(t, stored(t, d, table.Meta, keys.PeriodsPrefix(salt)))
	u.Sound() // a posting that the Directory has yet to write is not lost

	all := func(periods.Posting, keys.Version) bool { return true }
	require.NoError(t, periods.Remove(t.Context(), d.Table, salt, gts.AllTime(), all))
	l.Restart()
	u = l.User(t, "app")
	fetch := func() string { return u.Fetch("c{}", "start", "0", "end", "9") }
	require.Empty(t, fetch())

	summary, problems := u.Fsck(contract.FsckOptions{Repair: true})
	require.Contains(t, problems, "a search by time would miss")
	require.Equal(t, []int64{1, 1}, []int64{summary.Problems, summary.Repaired})
	require.Equal(t, "1// c{.app=app} 1\n", fetch())
	u.Sound()
}
