package promengine

import "slices"

const (
	// mostLookedUp is how many texts a textSet looks up. A larger map would miss the processor's cache.
	mostLookedUp = 1024
	// A textSet sorts out repeats once it has so many times the texts that were last left.
	repeatsAtMost = 16
)

// textSet gathers distinct texts. The zero value is empty.
//
// Where they are few, most come again and again, and are looked up. Where they are many, most come once, and repeats are sorted out.
type textSet struct {
	texts []string
	first map[string]struct{}
	// distinct is how many were left when repeats were last sorted out.
	distinct int
	// bytes is about the most memory that it has taken, and held what it takes now.
	bytes, held int64
}

func (s *textSet) add(text string) {
	if _, known := s.first[text]; known {
		return
	}
	if s.first == nil {
		s.first = map[string]struct{}{}
	}
	if len(s.first) < mostLookedUp {
		s.first[text] = struct{}{}
	}
	s.texts = append(s.texts, text)
	s.count(text)
	if len(s.texts) > repeatsAtMost*max(s.distinct, 2*mostLookedUp) {
		s.sorted()
	}
}

func (s *textSet) count(text string) {
	s.held += nameBytes + int64(len(text))
	s.bytes = max(s.bytes, s.held)
}

// sorted returns the texts.
func (s *textSet) sorted() []string {
	sortTexts(s.texts)
	s.texts = slices.Compact(s.texts)
	s.distinct = len(s.texts)
	s.held = 0
	for _, text := range s.texts {
		s.count(text)
	}
	return s.texts
}
