package server_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/promcheck"
	"github.com/weftdb/weft/internal/dev/suite"
)

func TestScenarios(t *testing.T) {
	for name, scenario := range map[string]func(*testing.T, *suite.Target){
		"golden":                suite.Golden,
		"real data":             suite.RealData,
		"isolation":             suite.Isolation,
		"tokens":                suite.Tokens,
		"secrecy":               suite.Secrecy,
		"erasures":              suite.Erasures,
		"bad erasures":          suite.BadErasures,
		"blocks":                suite.Blocks,
		"blocks need receipts":  suite.BlocksNeedReceipts,
		"attributes":            suite.AttributesAreNotLabels,
		"slips":                 suite.Slips,
		"restores in any order": suite.RestoresInAnyOrder,
		"restores spare writes": suite.RestoresSpareLaterWrites,
		"managed tokens":        suite.ManagedTokens,
		"tokens make no more":   suite.TokensMakeNoMore,
		"tokens and makers":     suite.TokensEndWithTheirMakers,
		"wrong clocks":          suite.WrongClocks,
		"cases":                 suite.Cases,
		"holds":                 suite.Holds,
		"holds in backups":      suite.HoldsInBackups,
		"ledger":                suite.LedgerAfterADisaster,
		"audited reads":         suite.AuditedReads,
		"audited actions":       suite.AuditedActions,
		"files":                 suite.FilesRoundTrip,
		"influx":                suite.InfluxWrites,
		"influx databases":      suite.InfluxDatabases,
		"influx questions":      suite.InfluxQuestions,
		"influx nanoseconds":    suite.InfluxNanoseconds,
		"series limit":          suite.SeriesLimitKeepsWhatFits,
		"positions":             suite.PositionsOffTheGlobe,
		"NaNs":                  suite.NaNsKeepTheirBits,
		"web pages":             suite.WebPagesNeedAToken,
		"exports":               suite.Exports,
		"remote write":          suite.RemoteWrite,
		"remote read":           suite.RemoteRead,
		"otlp":                  suite.OTLP,
		"otlp refusals":         suite.OTLPRefusals,
		"stream updates":        suite.StreamUpdates,
		"plasma order":          suite.PlasmaOrder,
		"plasma reach":          suite.PlasmaReach,
		"parallel reads":        suite.ParallelReads,
		"applied macros":        suite.AppliedMacros,
		"following":             suite.Following,
		"splits under tokens":   suite.SplitsUnderTokens,
		"splits through macros": suite.SplitsThroughMacros,
		"browsing":              suite.Browsing,
		"limits":                suite.Limits,
		"opentsdb golden":       suite.OpenTSDBGolden,
		"opentsdb access":       suite.OpenTSDBAccess,
		"opentsdb and the rest": suite.OpenTSDBAcrossProtocols,
		"annotations":           suite.Annotations,
		"scripts golden":        suite.ScriptsGolden,
		"scripts under tokens":  suite.ScriptsUnderTokens,
		"keys and values":       suite.KeysAndValues,
		"switches":              suite.Switches,
		"mixed numbers":         suite.MixedNumbers,
		"stale markers":         suite.StaleMarkers,
		"long replies":          suite.LongReplies,
		"promql":                suite.PromQL,
		"histograms are kept":   suite.HistogramsAreKept,
		"histogram readers":     suite.HistogramsAreNoOtherType,
		"histograms in promql":  suite.HistogramsInPromQL,
		"remote histograms":     suite.RemoteHistograms,
		"metric metadata":       suite.MetricMetadata,
		"promql names":          suite.PromQLNames,
		"promql errors":         suite.PromQLErrors,
		"promql agrees":         func(t *testing.T, d *suite.Target) { promcheck.Agree(t, d, 1000, promcheck.InMemory) },
		"cut replies":           suite.CutReplies,
		"csv round trip":        suite.CSVRoundTrip,
		"idle series":           suite.IdleSeries,
		"last n":                suite.LastN,
		"sparse":                suite.Sparse,
		"few among many":        func(t *testing.T, d *suite.Target) { suite.FewAmongMany(t, d, 10_000) },
		"write read delete":     func(t *testing.T, d *suite.Target) { suite.WriteReadDelete(t, d, 1000) },
		"racing deletes":        func(t *testing.T, d *suite.Target) { suite.RacingDeletes(t, d, 200) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, &suite.Standalone(t, suite.LazyStore()...).Target)
		})
	}
}

func TestRetention(t *testing.T) {
	t.Parallel()
	suite.Retention(t, &suite.Standalone(t, slices.Concat(suite.EagerRetention())...).Target)
}

func TestExpiry(t *testing.T) {
	t.Parallel()
	local := suite.Standalone(t, slices.Concat(suite.EagerExpiry())...)
	suite.Expiry(t, &local.Target, local.Servers)
}

func TestGoldenWhileFlushing(t *testing.T) {
	t.Parallel()
	suite.Golden(t, &suite.Standalone(t, "--flush-size=1", "--pack-deltas=2", "--flush-age=10ms").Target)
}

func TestModel(t *testing.T) {
	for seed := range 6 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			flags := [][]string{slices.Concat(suite.EagerStore(), suite.EagerDirectory()), suite.EagerStore(), {"--head-memory=4KiB"}}[seed%3]
			local := suite.Standalone(t, flags...)
			suite.Model(t, &local.Target, seed, 300, 2)
			require.Positive(t, suite.Metric(t, local.Servers, "weft_store_packed_cells_total"))
			require.Zero(t, suite.Metric(t, local.Servers, "weft_store_rewinds_total"))
		})
	}
}
