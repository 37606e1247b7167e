package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/promcheck"
	"github.com/weftdb/weft/internal/dev/suite"
)

func TestScenariosOnACluster(t *testing.T) {
	d := startCluster(t, flags{service.RoleStore: suite.LazyStore()})
	for _, s := range []struct {
		name string
		run  func(*testing.T, *suite.Target)
	}{
		{"real data", suite.RealData},
		{"secrecy", suite.Secrecy},
		{"last n", suite.LastN},
		{"sparse", suite.Sparse},
		{"idle series", suite.IdleSeries},
		{"golden", suite.Golden},
		{"isolation", suite.Isolation},
		{"tokens", suite.Tokens},
		{"erasures", suite.Erasures},
		{"bad erasures", suite.BadErasures},
		{"blocks", suite.Blocks},
		{"blocks need receipts", suite.BlocksNeedReceipts},
		{"attributes", suite.AttributesAreNotLabels},
		{"slips", suite.Slips},
		{"restores in any order", suite.RestoresInAnyOrder},
		{"restores spare writes", suite.RestoresSpareLaterWrites},
		{"managed tokens", suite.ManagedTokens},
		{"tokens make no more", suite.TokensMakeNoMore},
		{"tokens and makers", suite.TokensEndWithTheirMakers},
		{"wrong clocks", suite.WrongClocks},
		{"cases", suite.Cases},
		{"holds", suite.Holds},
		{"holds in backups", suite.HoldsInBackups},
		{"ledger", suite.LedgerAfterADisaster},
		{"audited reads", suite.AuditedReads},
		{"audited actions", suite.AuditedActions},
		{"files", suite.FilesRoundTrip},
		{"influx", suite.InfluxWrites},
		{"influx databases", suite.InfluxDatabases},
		{"influx questions", suite.InfluxQuestions},
		{"influx nanoseconds", suite.InfluxNanoseconds},
		{"series limit", suite.SeriesLimitKeepsWhatFits},
		{"positions", suite.PositionsOffTheGlobe},
		{"NaNs", suite.NaNsKeepTheirBits},
		{"web pages", suite.WebPagesNeedAToken},
		{"exports", suite.Exports},
		{"remote write", suite.RemoteWrite},
		{"remote read", suite.RemoteRead},
		{"promql", suite.PromQL},
		{"histograms are kept", suite.HistogramsAreKept},
		{"histogram readers", suite.HistogramsAreNoOtherType},
		{"histograms in promql", suite.HistogramsInPromQL},
		{"remote histograms", suite.RemoteHistograms},
		{"metric metadata", suite.MetricMetadata},
		{"promql names", suite.PromQLNames},
		{"promql agrees", func(t *testing.T, d *suite.Target) { promcheck.Agree(t, d, 300, promcheck.InMemory) }},
		{"otlp", suite.OTLP},
		{"otlp refusals", suite.OTLPRefusals},
		{"stream updates", suite.StreamUpdates},
		{"plasma order", suite.PlasmaOrder},
		{"plasma reach", suite.PlasmaReach},
		{"parallel reads", suite.ParallelReads},
		{"following", suite.Following},
		{"splits under tokens", suite.SplitsUnderTokens},
		{"splits through macros", suite.SplitsThroughMacros},
		{"browsing", suite.Browsing},
		{"limits", suite.Limits},
		{"opentsdb golden", suite.OpenTSDBGolden},
		{"opentsdb access", suite.OpenTSDBAccess},
		{"opentsdb and the rest", suite.OpenTSDBAcrossProtocols},
		{"annotations", suite.Annotations},
		{"scripts golden", suite.ScriptsGolden},
		{"scripts under tokens", suite.ScriptsUnderTokens},
		{"keys and values", suite.KeysAndValues},
		{"switches", suite.Switches},
		{"mixed numbers", suite.MixedNumbers},
		{"stale markers", suite.StaleMarkers},
		{"long replies", suite.LongReplies},
		{"cut replies", suite.CutReplies},
		{"csv round trip", suite.CSVRoundTrip},
		{"write read delete", func(t *testing.T, d *suite.Target) { suite.WriteReadDelete(t, d, 1000) }},
		{"racing deletes", func(t *testing.T, d *suite.Target) { suite.RacingDeletes(t, d, 100) }},
		{"few among many", func(t *testing.T, d *suite.Target) { suite.FewAmongMany(t, d, 100_000) }},
	} {
		t.Run(s.name, func(t *testing.T) { s.run(t, &d.Target) })
	}
}

func modelOnACluster(t *testing.T, seeds ...int) *deployment {
	d := startCluster(t, eager())
	for i, seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { suite.Model(t, &d.Target, seed, 300, (len(seeds)-1-i)%2) })
	}
	require.Positive(t, d.storeMetric("weft_store_packed_cells_total"))
	return d
}

func TestModelOnACluster(t *testing.T) {
	require.Positive(t, modelOnACluster(t, 1, 2).storeMetric("weft_table_bulk_deleted_rows_total"))
}
