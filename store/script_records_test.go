package store

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// idOf returns the id of a series from a to h. They sort in that order, and their phases are 1, 2, 3… minutes.
func idOf(name string) keys.ID {
	n := uint64(name[0] - 'a')
	return keys.ID{Class: n + 1, Labels: (n+1)*uint64(time.Minute) + n}
}

func nameOf(id keys.ID) string { return string(rune('a' + id.Class - 1)) }

func idsOf(names []string) []keys.ID {
	var ids []keys.ID
	for _, name := range names {
		ids = append(ids, idOf(name))
	}
	return ids
}

// parseRecord makes a record for partition 0 of a line that testdata/README.md describes.
// Points get the stamp metadataEnd unless the line gives one.
func parseRecord(t *testing.T, ring *keys.Ring, line string, metadataEnd int64) log.Record {
	words := strings.Fields(line)
	kind, args := words[0], words[1:]
	switch kind {
	case "points":
		return parsePoints(t, ring, args, metadataEnd)
	case "stamp":
		return record.Stamp(ring, 0, parseInt(t, args[0]))
	case "delete-range":
		d := record.Delete{IDs: idsOf(args[1:]), Span: parseSpan(t, args[0])}
		return record.SealMessage(ring, record.RangeDelete, 0, d.Proto())
	case "delete":
		d := record.Delete{IDs: idsOf(args), Span: gts.AllTime()}
		return record.SealMessage(ring, record.CompleteDelete, 0, d.Proto())
	case "listing":
		return new(record.Metadata).Seal(ring, 0)
	case "cut-short":
		return record.SealPoints(ring, 0, metadataEnd, append(make([]byte, 8), 0xff))
	default:
		require.FailNow(t, "unknown record", line)
		return log.Record{}
	}
}

func parsePoints(t *testing.T, ring *keys.Ring, words []string, stamp int64) log.Record {
	var w record.PointsWriter
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		if key == "stamp" {
			stamp = parseInt(t, value)
			continue
		}
		name, times, _ := strings.Cut(key, "@")
		span := parseSpan(t, times)
		for at := span.First; at <= span.Last; at++ {
			w.Add(idOf(name), &gts.Point{Time: at, Value: gts.Long(parseInt(t, value))})
		}
	}
	return record.SealPoints(ring, 0, stamp, w.Payload)
}

// parseSpan reads FIRST..LAST, or one time.
func parseSpan(t *testing.T, text string) gts.Span {
	first, last, isRange := strings.Cut(text, "..")
	if !isRange {
		last = first
	}
	return gts.Span{First: parseInt(t, first), Last: parseInt(t, last)}
}

func formatSpan(span gts.Span) string {
	if span == gts.AllTime() {
		return "all"
	}
	return fmt.Sprintf("%d..%d", span.First, span.Last)
}

func parseInt(t *testing.T, text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	require.NoError(t, err)
	return n
}
