package matrix_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func TestFaultsOfRotations(t *testing.T) {
	r, random := wstest.NewRunner(t, lib.Standard()), gtstest.Rand(1)
	for range 500 {
		angle := 1 + random.IntN(358)
		r.Gives(fmt.Sprintf("%f %f %f %d.0 ROTATIONQ QROTATION 4 ->LIST 3 GET ROUND", random.NormFloat64(), random.NormFloat64(), random.NormFloat64(), angle), fmt.Sprintf("[%d]", angle))
	}
}

func TestAlgebra(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	const m = "[ [ 0 2 1 ] [ 1 0 3 ] [ 4 1 0 ] ] ->MAT "
	r.Gives(m+"DET", "[25.0]")
	r.Gives(m+"DUP INV *", "[[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]]")
	r.Gives(m+"[ 1 2 3 ] ->VEC * [ 1 2 3 ] ->VEC "+m+"*", "[[14.0,5.0,7.0],[7.0,10.0,6.0]]")
	r.Gives("[ [ 1e-12 0 ] [ 0 2e-12 ] ] ->MAT INV", "[[[1.0E12,0.0],[0.0,5.0E11]]]")
	r.Gives("[ [ 1 2 3 ] [ 4 5 6 ] ] ->MAT TRANSPOSE SNAPSHOT EVAL", "[[[1.0,4.0],[2.0,5.0],[3.0,6.0]]]")
	r.Gives(m+m+"== [ 0.0 ] ->VEC [ -0.0 ] ->VEC == [ [ 1 2 ] ] ->MAT DUP TRANSPOSE ==", "[false,true,true]")
	r.Fails("[ [ 1 2 3 ] [ 4 5 6 ] [ 7 8 9 ] ] ->MAT INV", "singular")
	r.Fails(m+"[ 1 2 ] ->VEC *", "3×3 and 2×1")
}

func TestLimits(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	const outer = "[ 1 %d <%% %%> FOR ] ->VEC ->MAT DUP TRANSPOSE * "
	r.Fails(fmt.Sprintf(outer, 50_000), "memory")
	r.Env.Limits.Time = 50 * time.Millisecond
	r.Fails(fmt.Sprintf(outer, 2500)+"DUP *", "ran past")
}
