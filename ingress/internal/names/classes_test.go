package names

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/record"
)

func classesOf(ids ...uint64) *record.Classes {
	classes := &record.Classes{IDs: ids}
	for _, id := range ids {
		classes.Names = append(classes.Names, fmt.Sprint(id))
	}
	return classes
}

func TestAClassSetHasWhatWasAddedAndNoMore(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func(most int) *record.Classes {
		ids := make([]uint64, 1+r.IntN(most))
		for i := range ids {
			ids[i] = r.Uint64N(200)
		}
		return classesOf(ids...)
	}
	for range 100 {
		first := draw(60)
		set, want := NewClassSet(first), slices.Clone(first.IDs)
		for range 30 {
			for id := range uint64(200) {
				if set.Includes(classesOf(want[0], id)) != slices.Contains(want, id) {
					t.Fatalf("the set of %v is wrong about %d", want, id)
				}
			}
			more := draw(8)
			set.Add(more)
			want = append(want, more.IDs...)
		}
	}
}

func TestJoinedHasOneUseForANameAndSharesClasses(t *testing.T) {
	a, b, c := new(Name), new(Name), new(Name)
	one, two, three := classesOf(1), classesOf(2), classesOf(3, 1)
	joined := Joined([]Use{{a, two}, {a, one}, {c, three}, {b, one}, {a, two}, {c, three}, {b, two}})
	require.Equal(t, []Use{{a, classesOf(1, 2)}, {c, three}, {b, classesOf(1, 2)}}, joined)
	require.Same(t, joined[0].Classes, joined[2].Classes)
	require.Same(t, three, joined[1].Classes)
	require.Equal(t, classesOf(1, 2, 3), Union(three, two, one))
}

func TestJoinedKeepsAUseSmall(t *testing.T) {
	n := new(Name)
	var uses []Use
	for id := range uint64(1000) {
		uses = append(uses, Use{n, &record.Classes{IDs: []uint64{id}, Names: []string{strings.Repeat("c", 1000)}}})
	}
	var ids []uint64
	for _, u := range Joined(uses) {
		require.LessOrEqual(t, 1000*len(u.Classes.IDs), joinedBytes)
		ids = append(ids, u.Classes.IDs...)
	}
	require.Len(t, slices.Compact(ids), 1000)
}
