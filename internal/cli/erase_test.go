package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/server"
)

func (s shell) typing(answer string) shell { s.stdin = answer + "\n"; return s }

func save(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "saved")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestFromRequestToReceipt(t *testing.T) {
	s, u := served(t)
	u.Write("1000000// gps{user=42} 1\n=86400000000// 2\n1// gps{user=7} 1")
	require.Contains(t, s.run("erase", "~.*{user=42}", "--dry-run"), `"points": 2`)
	s.fails("1 series with 2 points from 1970-01-01T00:00:01Z to 1970-01-02T00:00:00Z match", "erase", "~.*{user=42}")
	s.typing("no").fails("nothing was changed", "erase", "~.*{user=42}")
	s.typing("y").fails(`Type "all"`, "erase", "~.*")
	s.fails("matches everything", "erase", "~.*", "--yes")
	s.fails("--start", "erase", "gps", "--start=", "--yes")
	require.Equal(t, "[]\n", s.run("erasures", "list"))

	text, _, status := s.typing("y").try("erase", "~.*{user=42}", "--ref=DSR-1", "--block", "--wait")
	require.Zero(t, status)
	r, err := receipt.Parse([]byte(text))
	require.NoError(t, err)
	require.Equal(t, receipt.Purged, r.State)
	require.Equal(t, text, s.run("erasures", "show", r.ID))
	require.Equal(t, "gps{.app=app,user=7}\n", s.run("find"))

	saved, chain := save(t, text), s.run("erasures", "chain")
	require.Contains(t, s.run("erasures", "verify", saved, save(t, s.run("erasures", "list"))), "whole: 4 entries")
	offline := shell{T: t, env: map[string]string{"WEFT_DIR": t.TempDir()}}
	require.Contains(t, offline.run("erasures", "verify", "--chain", save(t, chain), saved), r.Key)
	offline.fails("was altered", "erasures", "verify", "--chain", save(t, strings.Replace(chain, "DSR-1", "DSR-2", 1)))
	offline.fails("was dropped", "erasures", "verify", "--chain", save(t, chain[:strings.LastIndex(chain, `{"id"`)]), saved)
	offline.fails("another key", "erasures", "verify", "--chain", save(t, chain), "--key", receipt.PublicKey(keys.NewRing()))

	require.Contains(t, s.run("blocks", "list"), r.ID)
	s.run("blocks", "lift", r.ID)
	require.Equal(t, "[]\n", s.run("blocks", "list"))
}

func TestSlipsDoNotWidenOrMiss(t *testing.T) {
	s, u := served(t)
	u.Write("1// speed{vin=POOL}{driver=D42} 1\n1// fuel{} 2")
	for _, command := range [][]string{{"erase", "--yes"}, {"export"}, {"fetch"}} {
		s.fails("given twice", append(command, "speed", "--start=5", "--start=0")...)
		s.fails("it is empty", append(command, "speed", "--end=")...)
		s.fails("has no value", append(command, "fuel{driver=}")...)
		s.fails("given twice", append(command, "speed{vin=X,vin~.*}")...)
	}
	s.fails("has no value", "retention", "set", "1d", "~.*{driver=}", "--yes")
	require.Contains(t, s.run("export", "~.*{driver=}", "--all"), "fuel")

	_, notes, status := s.try("erase", "~.*{drivre=D42}", "--yes")
	require.Zero(t, status)
	require.Contains(t, notes, "Warning: no series matches")
	s.typing("n").fails("--attributes takes them", "erase", "~.*{driver=D42}")
	require.Equal(t, "1 2", u.Values("~.*{}"))
	require.Contains(t, s.run("erase", "~.*{driver=D42}", "--attributes", "--yes"), `"series": 1`)
	require.Contains(t, s.run("erasures", "withdraw", contract.NewErasureID()), `"withdrawn": true`)
}

func TestFsckAsksBeforeItDeletesReadablePoints(t *testing.T) {
	var d *deploy.Deployment
	l := suite.NewLocal(t)
	l.Prepare = func(s *server.Server) { s.Wrap = func(opened *deploy.Deployment) { d = opened } }
	require.NoError(t, l.Start())
	s := shell{T: t, env: map[string]string{"WEFT_DIR": l.Config.Dir, "WEFT_URL": l.URL(), "WEFT_TOKEN": l.User(t, "app").Token}}
	var points gts.Points
	points.Append(&gts.Point{Time: 1})
	points.Append(&gts.Point{Time: 2})
	orphan := cells.Batch{Table: d.Table, Layout: d.Layout}
	require.NoError(t, orphan.AddPoints(t.Context(), cells.Header{ID: keys.ID{Class: 2}}, points, nil))
	require.NoError(t, orphan.Write(t.Context()))

	s.fails("2 points belong to 1 series whose names are lost", "fsck", "--repair")
	s.typing("n").fails("those points stay", "fsck", "--repair")
	report, _, status := s.try("fsck", "--repair", "--yes")
	require.Zero(t, status)
	require.Contains(t, report, "repaired: 2 points deleted")
	s.run("fsck")
}

func TestRetentionAndLimits(t *testing.T) {
	s, u := served(t)
	u.Write("1// debug{a=b} 1")
	require.Contains(t, s.run("retention", "set", "30d", "debug", "--dry-run"), `"points": 1`)
	s.fails("This deletes 1 points of 1 series", "retention", "set", "30d")
	require.Equal(t, "[]\n", s.run("retention", "list"))
	require.Regexp(t, `1 series, 1 of them active.\s+CLASS +SERIES\s+debug +1\s+LABEL +VALUES +SERIES\s+a +1 +1`, s.run("cardinality"))
	s.run("retention", "set", "30d", "--yes")
	require.Contains(t, s.run("retention", "list"), `"keep": "30d"`)
	s.run("limits", "set", "*", "--rate=500")
	require.Contains(t, s.run("limits", "list"), `"rate": 500`)
}

func TestBackupRestoreAndKeys(t *testing.T) {
	from, u := served(t)
	to, v := served(t)
	u.Write("1// c{} 1\n1// gone{} 1")
	saved := save(t, from.run("erase", "gone", "--yes", "--wait"))
	file, ring := filepath.Join(t.TempDir(), "backup"), filepath.Join(from.env["WEFT_DIR"], keys.RingFile)
	require.Contains(t, from.run("backup", file), "1 series and 1 points")
	require.Contains(t, from.run("keys", "rotate"), "encryption 0 of 0-1")
	require.Contains(t, from.run("keys", "activate"), "token 1 of 0-1")
	ledger := save(t, from.run("erasures", "ledger"))
	require.Contains(t, from.run("keys", "retire-tokens"), "token 1 of 1-1") // which ends the token of from
	require.Contains(t, from.run("restore", "--check", file), "is whole")

	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	to.fails("with --keyring", "restore", file)
	to.fails("cut short", "restore", save(t, string(whole[:len(whole)-1])), "--keyring", ring)
	require.Empty(t, v.Find("c{}"), "a damaged backup restores nothing")
	to.fails("or accept that they come back with --no-ledger", "restore", file, "--keyring", ring)
	to.fails("is not a ledger", "restore", file, "--keyring", ring, "--ledger", file)
	to.fails("not both", "restore", file, "--keyring", ring, "--ledger", ledger, "--no-ledger")
	require.Contains(t, to.run("restore", file, "--keyring", ring, "--ledger", ledger), "Restored")
	require.Equal(t, "1// c{.app=app} 1\n", v.Fetch("c{}"))
	require.Contains(t, to.run("erasures", "verify", saved), "a deployment with another key")
	to.run("compact")
	require.Equal(t, "1 series, 1 cells, 1 points: 0 problems, 0 repaired, 0 cells resealed.\n", to.run("fsck"))
	to.fails("another weft process", "recover")
}

func TestAKeyIsRetiredOnlyOnceNothingNeedsIt(t *testing.T) {
	t.Parallel()
	waiting, _ := served(t, "--reseal-delay=1h")
	waiting.fails("has no encryption key older", "keys", "retire", "--yes")
	waiting.run("keys", "rotate")
	waiting.run("keys", "activate")
	waiting.fails("key 0 is still needed", "keys", "retire", "--yes")
	suite.Eventually(t, func() bool { return strings.Contains(waiting.run("status"), "Encryption key 0 is needed until") })

	s, u := served(t, "--reseal-delay=1ms")
	u.Write("1// c{} 1")
	file, oldRing := filepath.Join(t.TempDir(), "backup"), save(t, string(u.Ring.Text()))
	s.run("backup", file)
	s.run("keys", "rotate")
	s.run("keys", "activate")
	suite.Eventually(t, func() bool { return strings.Contains(s.run("status"), "Run weft keys retire") })
	s.typing("n").fails("No backup has been taken with the new key", "keys", "retire")
	require.Contains(t, s.run("keys", "retire", "--yes"), "encryption 1 of 1-1")
	s.fails("that key is retired", "restore", file)
	require.Contains(t, s.run("restore", file, "--keyring", oldRing), "Restored")
}

func TestReceiptsVerifyAcrossARotation(t *testing.T) {
	t.Parallel()
	s, u := served(t)
	u.Write("1// c{} 1")
	old := save(t, s.run("erase", "c", "--yes", "--wait", "--ref=old"))
	firstKey := receipt.PublicKey(u.Ring)
	s.run("keys", "rotate")
	s.run("keys", "activate")
	suite.Eventually(t, func() bool { return strings.HasSuffix(u.Ring.Summary(), "signing 1 of 0-1") })
	later := u.Erase(contract.ErasureRequest{Selector: "d{}"})
	require.NotEqual(t, firstKey, later.Key)

	require.Contains(t, s.run("erasures", "verify", old), "It is now signed with the key "+later.Key)
	report := s.run("erasures", "verify", old, save(t, string(later.JSON())), "--key", later.Key)
	require.NotContains(t, report, "another key")
}
