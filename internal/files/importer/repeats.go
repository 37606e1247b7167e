package importer

import (
	"encoding/binary"
	"maps"

	"github.com/cespare/xxhash/v2"

	"github.com/weftdb/weft/pkg/gts"
)

// rememberedRows is how many rows are compared with later ones. Past it, only a share of the times is.
const rememberedRows = 1 << 16

// repeats finds rows that replace earlier ones. Many are the sign of a column that should have been a label.
type repeats struct {
	seen map[uint64]mark
	// skip has the bits of a key that must be 0 for it to be remembered.
	skip           uint64
	rows, replaced int
	line, earlier  int
	byText         bool
	lastKey        uint64
	last           mark
	buf            []byte
}

// mark is a row in brief.
type mark struct {
	columns, values, texts uint64
	line                   int
}

func (r *rows) noteRow(row *row, t int64) {
	s := &r.repeats
	s.buf = binary.LittleEndian.AppendUint64(append(s.buf[:0], r.key...), uint64(t))
	key, now := xxhash.Sum64(s.buf), mark{line: row.line}
	for i := range r.found {
		f := &r.found[i]
		if now.columns |= 1 << (f.index % 64); f.Kind.HasBytes() {
			hash := xxhash.Sum64(f.Bytes)
			if now.values = now.values*31 + hash; f.Kind == gts.KindString {
				now.texts = now.texts*31 + hash
			}
		} else {
			now.values = (now.values^f.Bits)*0x9e3779b97f4a7c15 + now.values>>32
		}
	}
	before, known := s.last, key == s.lastKey
	s.lastKey, s.last = key, now
	sampled := key&s.skip == 0
	if sampled {
		if s.seen == nil {
			s.seen = map[uint64]mark{}
		}
		before, known = s.seen[key]
		if s.seen[key], s.rows = now, s.rows+1; len(s.seen) > rememberedRows {
			s.skip = s.skip<<1 | 1
			maps.DeleteFunc(s.seen, func(key uint64, _ mark) bool { return key&s.skip != 0 })
		}
	}
	if known && before.columns&now.columns != 0 && before.values != now.values {
		byText := before.texts != now.texts && before.texts != 0 && now.texts != 0
		if s.replaced += count(sampled); s.line == 0 || (byText && !s.byText) {
			s.line, s.earlier, s.byText = row.line, before.line, byText
		}
	}
}

func (r *rows) judgeRepeats() error {
	s := &r.repeats
	switch {
	case s.line == 0:
	case !r.options.KeepLast && r.class < 0 && len(r.values) > 1 && (s.byText || 5*s.replaced >= s.rows):
		return r.bad(s.line, "", doubtf("it has the time of %s, and would replace its values. Give --label COLUMN for the column that tells such rows apart, or --keep-last", r.place(s.earlier)))
	case s.skip == 0:
		r.notef("%d rows have the time of an earlier one and replace its values, first %s", s.replaced, r.place(s.line))
	default:
		r.notef("some rows have the time of an earlier one and replace its values, such as %s", r.place(s.line))
	}
	return nil
}
