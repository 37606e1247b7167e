package promengine

import (
	"encoding/binary"
	"slices"

	"github.com/weftdb/weft/internal/base/radix"
)

const wordBytes = 8

// sortByText sorts items by a text of each, which is UTF-8 or a name. Names get the order of labels.Compare.
//
// Names share long beginnings and lie all over memory, so comparing them is slow. This looks at each only once for every eight bytes
// that it needs, and sorts those as numbers.
func sortByText[T any, Text ~string](items []T, textOf func(*T) Text) {
	places := make([]radix.Place, 2*len(items))
	places, room := places[:len(items)], places[len(items):]
	for i := range places {
		places[i].Index = i
	}
	sortFrom(0, places, room, func(index int) string { return string(textOf(&items[index])) })

	unsorted := slices.Clone(items)
	for i, p := range places {
		items[i] = unsorted[p.Index]
	}
}

// sortDistinct is sortByText, and reports whether no two items have the same text.
func sortDistinct[T any, Text ~string](items []T, textOf func(*T) Text) bool {
	sortByText(items, textOf)
	for i := 1; i < len(items); i++ {
		if textOf(&items[i-1]) == textOf(&items[i]) {
			return false
		}
	}
	return true
}

func sortTexts[Text ~string](texts []Text) { sortByText(texts, func(t *Text) Text { return *t }) }

// sortFrom sorts texts that agree before a byte. room is as long as places.
func sortFrom(depth int, places, room []radix.Place, textOf func(index int) string) {
	if len(places) < 2 {
		return
	}
	first := textOf(places[0].Index)
	shared, longest := len(first), 0
	for _, p := range places {
		text := textOf(p.Index)
		shared = sharedLength(first[:shared], text, depth)
		longest = max(longest, len(text))
	}
	if shared == longest {
		return
	}
	for i := range places {
		places[i].Word = wordAt(textOf(places[i].Index), shared)
	}
	radix.Sort(places, room)

	for len(places) > 0 && shared+wordBytes < longest {
		tied := 1
		for tied < len(places) && places[tied].Word == places[0].Word {
			tied++
		}
		sortFrom(shared+wordBytes, places[:tied], room[:tied], textOf)
		places = places[tied:]
	}
}

// sharedLength returns that of the beginning which two texts have in common, given that they agree before a byte.
func sharedLength(a, b string, from int) int {
	length := min(len(a), len(b))
	if from >= length || a[from:length] == b[from:length] {
		return length
	}
	for a[from] == b[from] {
		from++
	}
	return from
}

// wordAt returns eight bytes of a text as a number that sorts as they do. Each is raised by one, so that nameEnd comes first,
// with the zeros that follow the text's end.
func wordAt(text string, at int) uint64 {
	const low, ones = 0x7f7f7f7f7f7f7f7f, 0x0101010101010101
	bytes := [wordBytes]byte{nameEnd, nameEnd, nameEnd, nameEnd, nameEnd, nameEnd, nameEnd, nameEnd}
	copy(bytes[:], text[min(at, len(text)):])
	word := binary.BigEndian.Uint64(bytes[:])
	return (word&low + ones) ^ word&^low
}
