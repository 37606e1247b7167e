package lib_test

import (
	"testing"

	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func TestUpdateRefusesWhatWouldOverwriteTheSeriesThatItComesFrom(t *testing.T) {
	r := newRunner(t, lib.Standard())
	const fetch, update = "[ '$READ_TOKEN' 'raw' { 'k' 'v' } 9 9 ] FETCH ", " '$WRITE_TOKEN' UPDATE"
	r.Gives("'1// raw{k=v} 1%0A=2// 2' PARSE"+update, "[]")
	for _, computed := range []string{
		"[ " + fetch + "bucketizer.sum 2 2 1 ] BUCKETIZE",
		"[ " + fetch + "2 mapper.mul 0 0 0 ] MAP",
		"[ " + fetch + "NULL reducer.count ] REDUCE",
		"[ " + fetch + "DUP NULL op.add ] APPLY",
		fetch + "1 TIMESHIFT",
		fetch + "0 GET 2 * { 'k' 'v' } RELABEL",
	} {
		r.Fails(computed+update, "would overwrite")
		r.Gives(computed+" 'derived' RENAME"+update, "[]")
		r.Gives(computed+" { 'k' 'derived' } RELABEL"+update, "[]")
	}
	r.Gives(fetch+"0 GET CLONEEMPTY [ 3 3 ] ADDVALUE"+update+" "+fetch+"VALUES", "[[[3,2,1]]]")
	r.Gives(fetch+"0 GET 2 * 'raw' RENAME"+update+" "+fetch+"VALUES", "[[[6,4,2]]]")
}
