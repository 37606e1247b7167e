package series_test

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

const (
	sample = "[ 10 20 40 ] [] [] [] [ 5 7 6 ] MAKEGTS "
	// extremes has the first and the last tick that there are.
	extremes = "[ -9223372036854775808 9223372036854775807 ] [] [] [] [ 1 2 ] MAKEGTS "
	encoder  = "NEWENCODER [ 25 1 ] ADDVALUE [ 5 'a' ] ADDVALUE [ 12 2.5 ] ADDVALUE "
)

func TestFaultsFillTicksLeavesTakenTicksAlone(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives(sample+"[ NaN NaN NaN 0 [ 40 30 10 30 ] ] FILLTICKS SORT DUP TICKLIST SWAP VALUES", "[[5,7,0,6],[10,20,30,40]]")
}

func TestFaultsIntegrateOfNothingIsEmpty(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives("NEWGTS 3 INTEGRATE VALUES", "[[]]")
}

func TestFaultsSortAfterOnlyBuckets(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives("[ [ 5 10 20 30 ] [] [] [] [ 1 ] MAKEGTS NULL 30 10 3 ] BUCKETIZE ONLYBUCKETS SORT TICKLIST", "[[[10,20,30]]]")
}

func TestFillsCrossTickZero(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	const straddling = "[ [ -15 -12 15 ] [] [] [] [ 1 9 4 ] MAKEGTS NULL 15 10 4 ] BUCKETIZE 0 GET "
	r.Gives(straddling+"FILLPREVIOUS SORT VALUES", "[[1,9,1,1,4]]")
	r.Gives(straddling+"FILLNEXT SORT VALUES", "[[1,9,4,4,4]]")
	r.Gives(straddling+"ONLYBUCKETS INTERPOLATE SORT VALUES", "[[1,2,3,4]]")
}

func TestChunks(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives(sample+"40 10 0 0 'c' true CHUNK TICKLIST", "[[[10],[20],[],[40]]]")
	r.Gives(sample+"40 20 1 2 'c' true CHUNK TICKLIST", "[[[20,10],[40,20]]]")
	r.Gives(encoder+"0 10 0 0 'c' false CHUNK VALUES", `[[["a"],[2.5],[1]]]`)
	r.Gives(extremes+"9223372036854775807 1 0 0 'c' false CHUNK VALUES", "[[[1],[2]]]")
	r.Fails(extremes+"9223372036854775807 1 0 0 'c' true CHUNK", "more memory")
}

func TestEncoders(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives(encoder+"20 20 TIMECLIP VALUES", `[["a",2.5]]`)
	r.Gives("[ "+sample+encoder+"12 12 TIMECLIP ] false MERGE VALUES", `[["a",5,2.5,7,6]]`)
	r.Gives("NEWENCODER [ 1 'ff' HEX-> ] ADDVALUE VALUES 0 GET ->HEX", `["ff"]`)
	r.Fails("[ "+encoder+"] false MERGE", "not sorted")
	r.Fails("[ "+sample+encoder+"] MERGE", "got both")
}

func TestLookupsFollowChangesToALongSeries(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	const looked = "NEWGTS 1 1000 <% DUP 2 ->LIST ADDVALUE %> FOR DUP 1 ATTICK DROP "
	r.Gives(looked+"RSORT 900 ATTICK 4 GET", "[900]")
	r.Gives(looked+"[ 0 7 ] ADDVALUE 0 ATTICK 4 GET", "[7]")
	r.Gives(looked+"RSORT [ 2000 7 ] ADDVALUE [ 900 0 ] SETVALUE DUP SIZE SWAP 900 ATTICK 4 GET", "[0,1001]")
}

func TestFillingIsRefusedPastTheMemory(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Env.Limits.Memory = 1 << 20
	r.Fails("[ "+sample+"NULL 1000000 1 1000000 ] BUCKETIZE FILLPREVIOUS", "FILLPREVIOUS needs more memory")
	r.Fails("NEWGTS 1 1000 <% DUP 2 ->LIST ADDVALUE %> FOR [ SWAP 1 1000 <% DROP DUP %> FOR ] MERGE", "MERGE needs more memory")
}

func FuzzParsers(f *testing.F) {
	env := &ws.Env{Library: lib.Standard(), Limits: ws.DefaultLimits()}
	env.Limits.Time, env.Limits.Memory = time.Second, 8<<20
	for _, seed := range []string{"1/2:3/4 a{k=v}{x=y} 'b'\n=2// [ 1 2 ]", "~a%20{k~v,j=}{x=y}", "(?<Ts>1)(?<VLn>2)?(?<Lk>.)", "b64:AA"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, script := range []string{"PARSE", "PARSEVALUE", "PARSESELECTOR", "NEWGTS SWAP METAMATCH", "'12a' SWAP SMARTPARSE"} {
			s := ws.NewStack(t.Context(), env)
			s.Push(text)
			if err, e := s.Run(script), new(ws.Error); err != nil {
				require.ErrorAs(t, err, &e)
				require.Empty(t, e.Trace, script)
			} else {
				require.NoError(t, s.WriteJSON(io.Discard))
			}
		}
	})
}
