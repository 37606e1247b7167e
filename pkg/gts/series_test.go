package gts_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

func TestSeriesAreCanonical(t *testing.T) {
	s, err := gts.ParseSeries([]byte("a%20b{ z=1 ,,k=a=b,.app=other,z=2,e=,site=mine}"), "app", gts.Labels{{Key: "site", Value: "forced"}})
	require.NoError(t, err)
	require.Equal(t, "a%20b{.app=app,e=,k=a%3Db,site=forced,z=2}", string(s.AppendText(nil, false)))

	for text, want := range map[string]string{
		"c{a}": "not key=value", "c{=b}": "the key is empty", "c%{}": "class: %",
		strings.Repeat("é", gts.MaxClassChars+1) + "{}":       "the limit is 1024",
		"c{k=" + strings.Repeat("v", gts.MaxLabelChars) + "}": "the limit is 2048",
	} {
		_, err := gts.ParseSeries([]byte(text), "app", nil)
		assert.ErrorContains(t, err, want)
	}
	for text, want := range map[string]string{
		"z=3": "name of a label", ".owner=x": "name of a label", "a=" + strings.Repeat("v", 8192): "the limit is 8192",
	} {
		_, err := s.ParseAttributes([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzSeries(f *testing.F) {
	f.Add("a%20b{z=1,k=a=b,e=}")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := gts.ParseSeries([]byte(text), "app", nil); err == nil {
			again, err := gts.ParseSeries(s.AppendText(nil, false), "app", nil)
			require.NoError(t, err)
			require.Equal(t, s.Class, again.Class)
			require.Equal(t, s.Labels.Flat(), again.Labels.Flat())
		}
	})
}

func TestSelectors(t *testing.T) {
	s, err := gts.ParseSelector("~a.*{k=1,j~x{2},k=~2,gone=,.app=other}")
	require.NoError(t, err)
	require.Equal(t, gts.Selector{Class: gts.Matcher{Op: gts.Matches, Value: "a.*"}, Matchers: []gts.Matcher{
		{Key: "j", Op: gts.Matches, Value: "x{2}"}, {Key: "k", Value: "~2"}, {Key: "gone", Op: gts.Absent},
	}}, s)
	for _, text := range []string{"", "c", "{}", "c{", "c{k}", "c{}{}", "c{a=1}d{b=2}", "~({}", "c{k~[}"} {
		_, err := gts.ParseSelector(text)
		assert.ErrorIs(t, err, fault.Invalid, text)
	}
}

func FuzzSelector(f *testing.F) {
	f.Add("~a.*{k=1,j~x{2},gone=}")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := gts.ParseSelector(text)
		if err != nil {
			require.ErrorIs(t, err, fault.Invalid)
		}
		for _, m := range s.Matchers {
			require.NotEmpty(t, m.Key, "an empty key stands for the class")
		}
	})
}
