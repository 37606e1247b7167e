package manual_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"

	"github.com/weftdb/weft/internal/dev/manual"
)

// limits is the rows of the page, under their headings. {bytes pkg/gts.MaxLineBytes} stands for that constant as a size;
// the other kinds are count and time.
const limits = `
Points and names
A line | {bytes pkg/gts.MaxLineBytes}
A string, binary or histogram value | {bytes pkg/gts.MaxValueBytes}
Multivalues within multivalues | {count pkg/gts.MaxNesting} deep
A class | {count pkg/gts.MaxClassChars} characters
A series' labels, with the app's name | {count pkg/gts.MaxLabelChars} characters
A series' attributes | {count pkg/gts.MaxAttributeChars} characters
An app's name | {count internal/access/auth.maxAppChars} characters
A token's name | {count internal/access/auth.maxNameChars} characters
A token's maker, that one's maker, and so on | {count internal/access/auth.maxMakers}

Requests
The address and headers | {bytes server.maxHeaderBytes}
A form, or a body of JSON that is not points | {bytes internal/wire/api.MaxFormBytes}
A body, once it has taken --client-timeout | At least {count internal/wire/api.slowestRate} bytes a second
Selectors | {count egress/internal/choice.maxSelectors} a request, with {count pkg/gts.MaxMatchers} conditions each
A regular expression | {bytes internal/base/javare.MaxPatternBytes}, {count internal/base/javare.MaxNesting} deep, and {time internal/base/javare.MatchTimeout} for a match
boundary.post | {count internal/query/sample.MaxPost} points
An outline | {count internal/query/sample.MaxOutline} points of each series, with {bytes internal/query/sample.maxOutlineBytes} of strings
A /search | {count egress/internal/find.maxSearchWords} words. It lists {count egress/internal/find.maxSearchSeries} series and {count egress/internal/find.maxSearchClasses} classes.
Names from /complete | {count egress/internal/find.maxCompletions}, from among {count egress/internal/find.completionSeries} series if it is given a key or a selector
A value that /fetch unpacks | {bytes egress/internal/stream.mostUnpacked}
A split's life | {time egress/internal/splits.mostSplitLife}
The body of /apply | {bytes egress/internal/apply.maxBodyBytes}
The body of /sfetch | {bytes egress/internal/splits.maxSplitsBytes}
Statements in a query of InfluxQL | {count internal/wire/influx.maxStatements}
Points of an InfluxDB batch that are compared for times within one microsecond | {count ingress/internal/influxdb.comparedPoints} at a time
An erasure's ref | {count internal/wire/contract.maxRefChars} characters
Ranges of an erasure, over all its selectors | {count internal/wire/contract.maxParts}

WebSockets
A message from a client | {bytes internal/wire/api.MaxFrameBytes}
Subscriptions of one socket | {count egress/internal/plasma.maxRules}, following {count egress/internal/plasma.maxSeries} series

WarpScript
Values within values | {count pkg/warpscript.MaxNesting} deep
Strings of a script that are tried as its token | {count egress/internal/scripts.maxCandidates}
A search of the functions | {count pkg/warpscript/reference.maxSearchBytes} bytes, and {count pkg/warpscript/reference.maxMatches} results
A key and a value of KVSTORE | {count pkg/warpscript/lib/storage.maxKeyBytes} and {count pkg/warpscript/lib/storage.maxKeyedValueBytes} bytes, unless the token allows more
The reason given to UPDATEOFF and its kin | {count internal/access/limits.maxReasonBytes} bytes
A value in a wrapper | {count internal/wire/wrapper.MaxValueBytes} bytes
A macro from a repository | {bytes pkg/warpscript/lib/outside.maxMacroBytes}
Macro files that load one another | {count pkg/warpscript/lib/outside.maxLoading} deep
Processes of one program for CALL | {count pkg/warpscript/lib/outside.maxCopies}

OpenTSDB
Sub-queries of a request | {count egress/internal/opentsdb/plan.MaxSubQueries}
Filters of a sub-query | {count pkg/gts.MaxMatchers}
An expression of /api/query/exp | {bytes egress/internal/opentsdb/expr.maxFormulaBytes}
Calls within calls in /api/query/gexp | {count egress/internal/opentsdb/expr.maxCallDepth} deep
Results of /api/suggest and /api/search/lookup | {count egress/internal/opentsdb.mostResults}
Annotations | {bytes pkg/gts.MaxValueBytes} each, {count ingress/internal/tsdb.maxBulkAnnotations} a request, {count internal/query/catalog.maxAnnotations} a reply
Bad points that a reply names | {count internal/wire/opentsdb.MaxLineErrors}
An unfinished telnet line | {bytes server/internal/telnet.longLine}; past {bytes server/internal/telnet.shortLine} it must go on within {time server/internal/telnet.lineTime}

Prometheus
A remote write, unpacked | {bytes internal/wire/prom.MaxWriteBytes}
A metric's help, or its unit | The first {bytes internal/wire/prom.MaxHelpBytes} are kept
A remote read, unpacked | {bytes internal/wire/prom.MaxReadBytes}, and {count internal/wire/prom.maxQueries} queries
A PromQL query | {count internal/query/promengine.maxTokens} names, numbers, strings and signs
Steps of a range query | {count egress/internal/promql.maxSteps}
Series that a remote read matches | {count egress/internal/remoteread.maxRemoteSeries}
Samples of one series, or of a whole reply that is not streamed | {bytes egress/internal/remoteread.maxRemoteBytes}

OpenTelemetry
A request, after gunzip | {bytes internal/wire/otlp.MaxRequestBytes}, with messages {count internal/wire/otlp.maxNesting} deep
The classes and labels of its samples together | {bytes ingress/internal/otlp.maxNameBytes}
Explicit bounds or quantiles of a data point | {count internal/wire/otlp.maxParts}

Files
Keys of labels and attributes in an exported table | {count internal/wire/sheet.maxColumns}
The window of an imported zstd file | {bytes internal/files/importer.maxWindow}
An imported line of wrapped points | {bytes internal/files/importer.maxWrapperBytes}
An imported workbook | {bytes internal/files/importer.maxWorkbookBytes}, and {bytes internal/files/importer.maxUnpackedBytes} unpacked
Different keys in imported JSON | {count internal/files/importer.maxJSONKeys}

A deployment
Partitions | {count server.maxPartitions}
Keys in the ring | {count pkg/keys.maxKeys}
`

// inner is the constants that are named like limits, and bound only what no user meets.
const inner = `
egress/internal/scripts.maxHeaderMessage internal/lifecycle/backup.maxFrameBytes pkg/encoder.MaxCellBytes pkg/encoder.MaxCellPoints pkg/encoder.maxExponent
pkg/encoder.maxOrder internal/storage/frames.maxBytes pkg/keys.MaxEpoch pkg/keys.MaxSalts internal/storage/log.MaxRecordBytes
internal/storage/log.maxLagSamples internal/storage/log/locallog.maxHeaderBytes internal/cluster/peer.maxRequestBytes internal/wire/prom.maxNameBytes internal/wire/prom.maxHistogramBytes
internal/query/promseries.maxProgram internal/storage/record.maxPayloadBytes pkg/warpscript/lib/outside.maxFetched internal/wire/wrapper.maxPasses
internal/storage/log/kafkalog.maxBatchBytes store.maxLagRecords
`

func TestTheReferenceHasTheLimits(t *testing.T) {
	all := readConstants(t, "directory", "egress", "ingress", "internal", "pkg", "server", "store")
	accounted := strings.Fields(inner)
	number := func(placeholder string) string {
		kind, name, _ := strings.Cut(strings.Trim(placeholder, "{}"), " ")
		n := all.value(t, name)
		accounted = append(accounted, name)
		return map[string]string{
			"count": humanize.Comma(n), "bytes": strings.Replace(humanize.IBytes(uint64(n)), ".0 ", " ", 1), "time": model.Duration(time.Duration(n)).String(),
		}[kind]
	}

	page := manual.NewPage("Limits")
	page.Add("These are fixed. Those that can be set are [flags](commands.md#flags-of-the-servers), or [limits for each app](../operating.md#limits-for-each-app).\n" +
		"The bounds of single WarpScript functions are not listed.")
	for section := range strings.SplitSeq(strings.TrimSpace(limits), "\n\n") {
		lines := strings.Split(section, "\n")
		page.Add("## %s", lines[0])
		page.Table("What", "Limit")
		for _, line := range lines[1:] {
			page.Row(strings.Split(regexp.MustCompile(`\{(count|bytes|time) .*?\}`).ReplaceAllStringFunc(line, number), " | ")...)
		}
	}
	page.Check(t, "limits.md")

	isLimit := regexp.MustCompile(`\.[mM]ax[A-Z]`)
	for name := range all {
		assert.True(t, !isLimit.MatchString(name) || slices.Contains(accounted, name), "add %s to limits or to inner", name)
	}
	for _, name := range accounted {
		assert.NotNil(t, all[name], "there is no constant %s", name)
	}
}
