package appender

import (
	"bytes"

	"github.com/weftdb/weft/ingress/internal/names"
)

const (
	// PrefetchTexts is how many texts Prefetch takes.
	PrefetchTexts = names.PrefetchTexts
	// prefetchBytes is how far PrefetchLines looks ahead.
	prefetchBytes = 16 << 10
)

// Prefetch makes the lookups that come next quicker. Each text is a guess at the Labels of a Lookup, or at that of a LookupFields.
func (w *Write) Prefetch(texts [][]byte) { w.names.Prefetch(texts) }

// lookahead is a stretch of a front's buffer, as the bytes that are unread at its start and at its end.
type lookahead struct{ start, end int }

// PrefetchLines is Prefetch for a protocol of lines. It is called at each line with the unread bytes that are at hand,
// and goes through each of their lines once. textOf makes the guess for a line without its end.
func (w *Write) PrefetchLines(unread []byte, textOf func(line []byte) []byte) {
	if len(unread) > w.prefetched.start || len(unread) <= w.prefetched.end {
		w.prefetchLines(unread, textOf)
	}
}

func (w *Write) prefetchLines(unread []byte, textOf func(line []byte) []byte) {
	ahead := unread[:min(len(unread), prefetchBytes)]
	w.prefetched = lookahead{start: len(unread), end: len(unread) - len(ahead)}
	if !w.appender.names.IsLarge() {
		return
	}
	texts := make([][]byte, 0, PrefetchTexts)
	var last []byte
	for len(texts) < cap(texts) {
		end := bytes.IndexByte(ahead, '\n')
		if end < 0 {
			ahead = nil
			break
		}
		if text := textOf(ahead[:end]); len(text) > 0 && !bytes.Equal(text, last) {
			texts = append(texts, text)
			last = text
		}
		ahead = ahead[end+1:]
	}
	w.prefetched.end += len(ahead)
	w.Prefetch(texts)
}
