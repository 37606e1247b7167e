package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// as runs a client command as a user.
func (d *deployment) as(u suite.User, args ...string) string {
	d.tb.Helper()
	return d.run(append(args, "--url", d.Readers[0], "--token", u.Token)...)
}

// inKafka reports whether a holder of the key ring can consume any of those texts.
func (d *deployment) inKafka(texts []string) (found bool) {
	ctx := d.tb.Context()
	l := must(kafkalog.Open(ctx, kafkaConfig(), d.name))(d.tb)
	defer l.Close()
	starts, ends := must(l.Starts(ctx))(d.tb), must(l.Ends(ctx))(d.tb)
	for topic := range log.Presence {
		for partition, end := range ends[topic] {
			require.NoError(d.tb, log.Replay(ctx, l, topic, int32(partition), starts[topic][partition], end, func(r log.Record) error {
				opened, err := record.Open(d.Ring, r)
				found = found || slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(opened.Payload, []byte(text)) })
				return err
			}))
		}
	}
	return found
}

func TestPurgedBytesLeaveKafkaAndTheHFiles(t *testing.T) {
	d := startCluster(t, flags{service.RoleStore: suite.LazyStore()})
	s := suite.WriteSubject(t, &d.Target)
	live := &suite.Target{Files: []string{filepath.Join(shared.hbase.Dir, "root", "data", "default", d.name)}}
	require.NotEmpty(t, live.FilesHolding(t, s.Markers...))
	require.True(t, d.inKafka(s.Markers))

	var r receipt.Receipt
	require.NoError(t, json.Unmarshal([]byte(d.as(s.User, "erase", "~.*{user=subject}", "--yes", "--wait")), &r))
	require.Equal(t, []any{receipt.Purged, int64(40), int64(20_000)}, []any{r.State, r.Series, r.Points})
	t.Logf("hidden after %v, removed after %v, purged after %v", r.Hidden.Sub(r.Requested), r.Removed.Sub(r.Requested), r.Purged.Sub(r.Requested))
	require.False(t, d.inKafka(append(s.Markers, "\x04user\x07subject")))
	// Files that were replaced stay in the directory until HBase archives them. No later compaction can be what removes them.
	compactions := bytes.Count(shared.hbase.Output(), []byte("Starting compaction of"))
	suite.Eventually(t, func() bool { return len(live.FilesHolding(t, s.Markers...)) == 0 })
	require.Positive(t, compactions)
	require.Equal(t, compactions, bytes.Count(shared.hbase.Output(), []byte("Starting compaction of")))
	require.NotEmpty(t, live.FilesHolding(t, s.Neighbour[500:532]))
	s.CheckNeighbour()
}

func TestDeletedBytesLeaveKafkaAndTheHFiles(t *testing.T) {
	const value = "f3Zk8Qw1LrT0xVb7NcYeHs5Jd2Mp9GaU"
	d := newCluster(t, shared.binary, 1, flags{service.RoleStore: {"--purge-deletes-within=2s"}})
	d.start()
	u := d.User(t, "deleted")
	u.Write("1// c{} '" + value + "'\n// c{} 'now'")
	u.Compact()
	live := &suite.Target{Files: []string{filepath.Join(shared.hbase.Dir, "root", "data", "default", d.name)}}
	require.NotEmpty(t, live.FilesHolding(t, value))
	u.Write("2// c{} '" + value + "'")
	u.Delete("c{}", gts.Span{First: 0, Last: 5})
	suite.Eventually(t, func() bool { return len(live.FilesHolding(t, value)) == 0 })
	require.False(t, d.inKafka([]string{value}))
	require.Equal(t, "now", u.Words("c{}"))
}

func TestRetentionOnACluster(t *testing.T) {
	store, ingress := suite.EagerRetention()
	suite.Retention(t, &startCluster(t, flags{service.RoleStore: store, service.RoleIngress: ingress}).Target)
}

func TestExpiryOnACluster(t *testing.T) {
	store, directory := suite.EagerExpiry()
	d := startCluster(t, flags{service.RoleStore: store, service.RoleDirectory: directory})
	var stores []string
	for _, daemon := range d.Of(service.RoleStore) {
		stores = append(stores, daemon.URL)
	}
	suite.Expiry(t, &d.Target, stores)
}

func TestBackupsMoveBetweenStandaloneAndACluster(t *testing.T) {
	move := func(from, to *deployment) {
		file := filepath.Join(t.TempDir(), "backup")
		load := suite.StartLoad(t, &from.Target, "load")
		load.Advance(100)
		before := load.Acknowledged.Load()
		require.Contains(t, from.as(load.User, "backup", file), "is whole")
		load.Advance(10)
		load.Stop()
		to.as(to.User(t, "ops"), "restore", file, "--no-ledger", "--keyring", filepath.Join(from.Dir, keys.RingFile))
		suite.SameLines(t, suite.Export(t, &from.Target, "first", "second"), suite.Export(t, &to.Target, "first", "second"), "the export")

		// Each series under load is there as it was at some moment: from its first point on, without a gap.
		points := 0
		restored := to.User(t, "load")
		for name := range strings.Lines(restored.Find("~.*{}")) {
			got := restored.Fetch(strings.TrimSpace(name), "format", "fulltext")
			require.True(t, strings.HasSuffix("\n"+load.Fetch(strings.TrimSpace(name), "format", "fulltext"), "\n"+got), name)
			points += strings.Count(got, "\n")
		}
		require.GreaterOrEqual(t, int64(points), before*20)
		restored.Sound()
		restored.Delete("~.*{}", gts.AllTime())
	}
	first, middle, last := startStandalone(t, shared.binary), startCluster(t, flags{"": {"--encrypt-values"}}), startStandalone(t, shared.binary)
	suite.Fill(t, &first.Target)
	move(first, middle)
	middle.User(t, "ops").Compact()
	move(middle, last)
}

func TestKeysRotateAndRetireWithoutDowntime(t *testing.T) {
	ledgerFile := filepath.Join(t.TempDir(), "weft.ledger")
	f := eager()
	f[""] = []string{"--encrypt-values"}
	f[service.RoleStore] = append(f[service.RoleStore], "--reseal-delay=2s", "--ledger-file", ledgerFile)
	d := newCluster(t, shared.binary, 1, f)
	d.start()
	suite.RetiredKey(t, &d.Target, d.Dir, ledgerFile, func() {
		d.Stop()
		must(kafkaAdmin(t).DeleteTopic(t.Context(), d.name+"-control"))(t)
		d.run("recover")
		d.start()
	})
}

// killAll leaves the log holding what the table lacks.
func (d *deployment) killAll() {
	for _, daemon := range d.Daemons {
		daemon.Kill()
	}
}

func TestRaisingThePartitionCount(t *testing.T) {
	d := newCluster(t, shared.binary, 1, flags{service.RoleStore: suite.LazyStore()})
	d.start()
	suite.Fill(t, &d.Target)
	before := suite.Export(t, &d.Target, "first", "second")
	_, err := d.Run(t.Context(), "repartition", "--partitions=6")
	require.ErrorContains(t, err, "stop them all first")
	d.killAll()
	require.Contains(t, d.run("repartition", "--partitions=6"), "6 partitions")
	d.start()
	require.InDelta(t, 6, d.storeMetric("weft_store_partitions"), 0)
	suite.SameLines(t, before, suite.Export(t, &d.Target, "first", "second"), "the export")

	u := d.User(t, "first")
	u.Purged(u.Erase(contract.ErasureRequest{Selector: "c0{}", Start: new(contract.Time(0))}))
	require.Empty(t, u.Fetch("c0{}", "start", "0"))
	suite.Model(t, &d.Target, 5, 100, 0)
	u.Sound()
}

func TestRecoveringFromALostTopic(t *testing.T) {
	d := newCluster(t, shared.binary, 1, flags{service.RoleStore: suite.LazyStore(), service.RoleDirectory: {"--checkpoint-interval=1h"}})
	d.start()
	for topic, want := range map[string]string{
		"control":  "3// kept 3|1// kept 1|2// relisted 2|2// new 2",
		"data":     "1// kept 1",
		"metadata": "3// kept 3|1// kept 1|2// relisted 2",
	} {
		u := d.User(t, topic)
		u.Write("1// kept{} 1\n1// relisted{} 1\n1// erased{} 1")
		erased := u.Purged(u.Erase(contract.ErasureRequest{Selector: "erased{}", Block: true}))
		u.Compact()
		u.Write("3// kept{} 3\n0// relisted{} 0") // in the log alone
		u.Delete("relisted{}", gts.AllTime())
		u.Write("2// relisted{} 2\n2// new{} 2")
		u.Fetch("~.*{}")
		d.killAll()
		must(kafkaAdmin(t).DeleteTopic(t.Context(), d.name+"-"+topic))(t)
		d.run("recover")
		d.start()

		u.Write("2// erased{} 2")
		got := u.Fetch("kept{} relisted{} new{} erased{}", "format", "fulltext")
		require.Equal(t, want, strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(got), fmt.Sprintf("{.app=%s}", topic), ""), "\n", "|"), topic)
		require.NoError(t, receipt.Verify(receipt.PublicKey(d.Ring), u.Chain(), []receipt.Receipt{erased}))
		summary, _ := u.Fsck(contract.FsckOptions{Repair: true, DeleteUnlisted: 1})
		require.Equal(t, topic == "metadata", summary.Repaired == 1, "the series whose name was lost")
		u.Write("1// kept{} 10")
		require.Contains(t, u.Fetch("kept{}"), " 10\n")
	}
}
