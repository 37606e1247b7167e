package cli

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/server"
)

func TestABackupWithADamagedCellSaysSoAndRestores(t *testing.T) {
	l := suite.NewLocal(t, "--encrypt-values")
	var d *deploy.Deployment
	l.Prepare = func(s *server.Server) { s.Wrap = func(opened *deploy.Deployment) { d = opened } }
	require.NoError(t, l.Start())
	u := l.User(t, "app")
	from := shell{T: t, env: map[string]string{"WEFT_URL": l.URL(), "WEFT_TOKEN": u.Token, "WEFT_DIR": l.Config.Dir}}
	u.Write("1// sound{} 1\n1// hurt{} 1\n=2// 2")
	u.Compact()
	u.Write("3// hurt{} 3")
	require.Contains(t, from.run("status"), "No backup is on record.")

	row := table.Row(d.Layout.SparseRow(d.Ring.ID(&gts.Series{App: "app", Class: "hurt"})))
	scan := table.Scan{Family: table.Values, Ranges: []table.Range{row}, AsStored: true}
	require.NoError(t, table.Each(t.Context(), d.Table, scan, func(c table.Cell) error {
		c.Value[len(c.Value)/2] ^= 1
		return d.Table.Put(t.Context(), table.Values, []table.Cell{c})
	}))

	file := filepath.Join(t.TempDir(), "backup")
	from.fails("incomplete: it has 1 gap", "backup", "-")
	from.fails("incomplete: it has 1 gap", "backup", file, "--dir", t.TempDir())
	for _, command := range [][]string{{"backup", file}, {"restore", "--check", file}} {
		out, errs, status := from.try(command...)
		require.Regexp(t, `^Left out: hurt\{.app=app\} from 1 to 2: row .* cannot be decrypted.*\n.* holds the rest: 2 series and 2 points`, out)
		require.Contains(t, errs, "the backup is incomplete")
		require.Equal(t, 1, status)
	}

	to, v := served(t)
	require.Contains(t, to.run("restore", file, "--no-ledger", "--keyring", filepath.Join(l.Config.Dir, keys.RingFile)), "The backup has 1 gap")
	require.Equal(t, "3// hurt{.app=app} 3\n1// sound{.app=app} 1\n", v.Fetch("hurt{}")+v.Fetch("sound{}"))

	l.Restart()
	require.Contains(t, from.run("status", "--url", l.URL()), "and has 1 gap")
	require.InDelta(t, 1, suite.Metric(t, l.Servers, "weft_backup_last_gaps"), 0)
	require.Positive(t, suite.Metric(t, l.Servers, "weft_backup_last_timestamp_seconds"))
}
