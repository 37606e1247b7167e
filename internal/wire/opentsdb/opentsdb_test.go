package opentsdb

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"

	"github.com/weftdb/weft/internal/base/fault"
)

func TestJSONIsReadAsLenientlyAsOpenTSDBDoes(t *testing.T) {
	got, err := datapoints("\uFEFF /* a [ */ [{\"metric\":\"NaN//\\\"\",\"timestamp\":\"12.9\",\"value\":NaN,\"tags\":{\"k\":7}}, // b\n" +
		"{\"value\":-Infinity},{\"value\":-1e+2}]\n")
	require.NoError(t, err)
	require.Equal(t, []Datapoint{{`NaN//"`, 12, "NaN", map[string]Text{"k": "7"}}, {Value: "-Infinity"}, {Value: "-1e+2"}}, got)
	for _, text := range []string{"", "[]", "[{}", "[{}]]", "{}{}", "[{},]", "[1]", `{"timestamp":"soon"}`, `{"value":[1]}`, "{} /"} {
		_, err := datapoints(text)
		require.ErrorIs(t, err, fault.Invalid, text)
	}
	require.ErrorIs(t, new(PutReader).Each(strings.NewReader(`{"metric":"`+strings.Repeat("x", 2<<20)), new(collector)), fault.TooLarge)
	many := "[" + strings.Repeat(`{"metric":"m"},`, 100_000) + "{}]"
	require.NoError(t, new(PutReader).Each(strings.NewReader(many), new(collector)))
}

func TestTimes(t *testing.T) {
	now := time.UnixMilli(1_700_000_000_123)
	for text, want := range map[Text]int64{
		"now": 1_700_000_000_123, "2h-ago": 1_699_992_800_123, "1N-AGO": 1_697_408_000_123, "100y-ago": 0, "123ms": 123, "123": 123_000,
		"1700000000.25": 1_700_000_000_250, "17000000000": 17_000_000_000, "1970/01/02 01:01": 86_460_000, "1970/1/2-01:00:07": 86_407_000,
	} {
		got, err := ParseTime(text, time.FixedZone("", 3600), now)
		require.NoError(t, err, text)
		require.Equal(t, want*Milli, got, text)
	}
	for _, text := range []Text{"-5", "0s-ago", "1.5h-ago", "2023/02/30", "1700000000000.5", "99999999999999999999", "9999999999y-ago"} {
		_, err := ParseTime(text, time.UTC, now)
		require.ErrorIs(t, err, fault.Invalid, text)
	}
}

func requireKind(t *testing.T, err error) {
	if err != nil {
		require.ErrorAs(t, err, new(fault.Kind))
	}
}

func FuzzLine(f *testing.F) {
	f.Add("m 1700000000.25 -4.5e3  h=a\tk=b")
	f.Fuzz(func(t *testing.T, text string) {
		var line, again Line
		if line.Parse([]byte(text)) == nil {
			require.Positive(t, line.Time)
			require.Nil(t, again.Parse(append(line.Value.AppendText([]byte("m 1 ")), " k=v"...)))
			require.True(t, line.Value.Equal(again.Value))
			if tags, refusal := ParseTags(line.Tags); refusal == nil {
				require.NotEmpty(t, tags)
			}
		}
	})
}

func FuzzPut(f *testing.F) {
	f.Add(`[{"metric":"m","timestamp":1,"value":NaN,"tags":{"a":"b//"}}] /* */`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := datapoints(text)
		var want []Datapoint
		if requireKind(t, err); json.Unmarshal([]byte(text), &want) == nil && len(want) > 0 {
			require.Equal(t, want, got)
		}
	})
}

func FuzzSubQuery(f *testing.F) {
	f.Add("sum:7hc-avg-zero:rate{counter,,5}:m{a=b*}{c=regexp(d{1,2})}")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := ParseSubQuery(text)
		requireKind(t, err)
	})
}

func TestTagsAreWrittenAsTheirMapIs(t *testing.T) {
	for c := range rune(0x100) {
		tags := gts.Labels{{Key: "a" + string(c), Value: "plain"}, {Key: "b", Value: string(c) + "\u2028"}}
		require.Equal(t, string(AppendJSON(nil, TagMap(tags))), string(AppendTags(nil, tags)))
	}
}
