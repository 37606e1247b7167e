package lists_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func TestFaultsReverseKeepsSurrogatePairs(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives("'a😀é' REVERSE 'a😀é' CLONEREVERSE", `["é😀a","é😀a"]`)
}

func TestStringsIndexByUTF16(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("'a😀b' 's' STORE $s SIZE $s 3 GET $s 2 GET $s 'b' 0 INDEXOF $s 1 REMOVE", `["😀","ab",[3],"😀","b",4]`)
	long := strings.Repeat("a", 99)
	r.Gives("'"+long+"z' -1 GET 'é"+long+"y' 100 GET", `["y","z"]`)
}

func TestSublistBySteps(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for first := range 9 {
		for last := range 9 {
			for _, width := range []int{1, 2, 3, 7} {
				step, want := width, []string{}
				if first > last {
					step = -width
				}
				for i := first; i >= min(first, last) && i <= max(first, last); i += step {
					if i < 5 {
						want = append(want, fmt.Sprint(i))
					}
				}
				r.Gives(fmt.Sprintf("[ 0 1 2 3 4 ] %d %d %d SUBLIST", first, last, step), "[["+strings.Join(want, ",")+"]]")
			}
		}
	}
	r.Gives("[ 0 1 2 ] MINLONG MAXLONG 1 SUBLIST [ 0 1 2 ] MAXLONG MINLONG MINLONG SUBLIST", "[[],[0,1,2]]")
	r.Fails("[ 0 1 2 ] 0 2 -1 SUBLIST", "cannot go from index 0 to 2")
}

func TestRangeAtTheEnds(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives("[ MINLONG MAXLONG MAXLONG ] RANGE [ 3 3 ] RANGE", "[[],[-9223372036854775808,-1,9223372036854775806]]")
}

func TestBytesChangeOnTheStackAndInVariables(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives("'0102' HEX-> DUP 'b' STORE DUP 255 0 SET REVERSE DROP ->HEX $b ->HEX", `["02ff","02ff"]`)
}

func TestImmutable(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for _, change := range []string{"1 +!", "1 0 SET", "1 0 PUT", "0 REMOVE", "REVERSE", "LSORT", "SHUFFLE", "<% %> SORTBY", "<% - %> SORTWITH"} {
		r.Fails("[ 2 1 ] IMMUTABLE "+change, "cannot change an immutable LIST")
	}
	for _, change := range []string{"1 0 PUT", "0 REMOVE", "MSORT", "{} APPEND"} {
		r.Fails("{} IMMUTABLE "+change, "cannot change an immutable MAP")
	}
	r.Gives("[ 1 ] IMMUTABLE DUP [ 2 ] APPEND [ 3 ] DUP IMMUTABLE DROP 4 +!", "[[3,4],[1,2],[1]]")
}

func TestSorts(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("[ NaN 1.0 0.0 -0.0 -Infinity ] LSORT <% TOSTRING %> false LMAP", `[["-Infinity","-0.0","0.0","1.0","NaN"]]`)
	r.Gives("[ 40 ] RANGE <% 20 / -1 * %> SORTBY [ 0 19 20 39 ] SUBLIST", "[[20,39,0,19]]")
	r.Gives("{ 'a' 2 'b' 1 } <% SWAP DROP %> SORTBY KEYLIST", `[["b","a"]]`)
	r.Gives("[ 3 1 2 ] 'l' STORE $l <% $l 0 REMOVE DROP DROP - %> SORTWITH", "[[1,2,3]]")
	r.Gives("[ '10' ->BD '9.5' ->BD ] LSORT SNAPSHOTREADABLE", `["[ '9.5' ->BD '10' ->BD ] "]`)
	r.Fails("[ 1 2.0 ] LSORT", "cannot order")
}

func TestShapes(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("[ 6 ] RANGE [ 1 3 2 ] RESHAPE [ 2 0 1 ] PERMUTE", "[[[[0,2,4]],[[1,3,5]]]]")
	r.Gives("[ 4 ] RANGE [ 2 2 ] RESHAPE DUP 0 GET 9 +! DROP", "[[[0,1,9],[2,3]]]")
	r.Fails("[ 6 ] RANGE [ 2 2 ] RESHAPE", "multiply to the number of items")
	r.Fails("[ [ 1 ] ] [ 0 0 ] PERMUTE", "each axis from 0 to 1 once")
}

func TestSeriesAndEncoders(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	const points = " 1 NaN NaN NaN 7 ADDVALUE 2 NaN NaN 5 8 ADDVALUE "
	r.Gives("NEWGTS"+points+"DUP -1 REMOVE SWAP VALUES ROT DUP APPEND 7.0 0 INDEXOF", "[[0,2],[7],[2,NaN,NaN,5,8]]")
	r.Gives("NEWENCODER"+points+"CLONE"+points+"SIZE SWAP SIZE", "[2,4]")
	r.Fails("NEWGTS"+points+"NEWGTS 1 NaN NaN NaN 'a' ADDVALUE APPEND", "the same type")
}
