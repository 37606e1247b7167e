package arith_test

import (
	"math"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/wstest"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
	"github.com/weftdb/weft/pkg/warpscript/lib/arith"
)

func TestFaultsOfNumbers(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("0.25 TOBOOLEAN -0.25 TOBOOLEAN -0.0 TOBOOLEAN", "[false,true,true]")
	r.Gives("3 39 ** 1 1 39 <% DROP 3 * %> FOR", "[4052555153018976267,4052555153018976267]")
	r.Gives("MAXLONG Infinity < MINLONG -Infinity > Infinity 1 == 1 ->BD Infinity <", "[true,false,true,true]")
}

func TestPowersOfLongs(t *testing.T) {
	for a := int64(-12); a <= 12; a++ {
		for b := range int64(70) {
			want := new(big.Int).Exp(big.NewInt(a), big.NewInt(b), nil)
			if !want.IsInt64() {
				want.SetInt64(ws.Truncate(math.Inf(want.Sign())))
			}
			require.Equal(t, want.Int64(), arith.PowLong(a, b), "%d ** %d", a, b)
		}
	}
	wstest.NewRunner(t, lib.Standard()).Gives("2 -1 ** -1 -3 ** -1 MAXLONG ** 1 MINLONG **", "[1,-1,-1,0]")
}

func TestExactOperationsAgreeWithBigIntegers(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	edges := strings.Fields("0 1 -1 2 3037000500 -3037000500 4611686018427387904 -4611686018427387904 9223372036854775807 -9223372036854775808")
	for name, op := range map[string]func(z, a, b *big.Int) *big.Int{"ADDEXACT": (*big.Int).Add, "SUBTRACTEXACT": (*big.Int).Sub, "MULTIPLYEXACT": (*big.Int).Mul} {
		for _, a := range edges {
			for _, b := range edges {
				x, _ := new(big.Int).SetString(a, 10)
				y, _ := new(big.Int).SetString(b, 10)
				if script := a + " " + b + " " + name; op(x, x, y).IsInt64() {
					r.Gives(script, "["+x.String()+"]")
				} else {
					r.Fails(script, "overflows")
				}
			}
		}
	}
}

func TestLongsAndDoublesCompareExactly(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("9007199254740993 9007199254740992.0 > 9007199254740992.0 9007199254740993 <", "[true,true]")
	r.Gives("MAXLONG DUP TODOUBLE < MINLONG DUP TODOUBLE == 0 -0.0 ==", "[true,true,true]")
	r.Gives("'0.1' ->BD 0.1 < '0.50' ->BD 0.5 ==", "[true,true]")
}

func TestLog10CountsDigits(t *testing.T) {
	for n := -300; n <= 300; n++ {
		require.Zero(t, arith.Log10(math.Pow10(n))-float64(n), n)
	}
}

func TestOperatorsOnSeries(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	const a, b = "[ 3 1 2 ] [] [] [] [ 30 10 20 ] MAKEGTS ", "[ 2 4 3 ] [] [] [] [ 0.5 9.0 40.0 ] MAKEGTS "
	r.Gives(a+b+"* DUP TICKLIST SWAP VALUES", "[[10.0,1200.0],[2,3]]")
	r.Gives(a+b+"> VALUES", "[[20.0]]")
	r.Gives("100 "+a+"- VALUES 15 "+a+"< VALUES", "[[30,20],[70,90,80]]")
	r.Gives("'#' "+a+"+ VALUES "+a+"MAX", `[30,["#30","#10","#20"]]`)
	r.Fails(a+"0 /", "by zero")
	r.Fails(a+"'x' <", "does not apply to a GTS of LONG and STRING")
}

func TestOperatorsKeepSharedBuckets(t *testing.T) {
	for other, want := range map[ws.Buckets]ws.Buckets{
		{Last: 70, Span: 10, Count: 2}:  {Last: 70, Span: 10, Count: 7},
		{Last: -10, Span: 10, Count: 1}: {Last: 40, Span: 10, Count: 6},
		{Last: 75, Span: 10, Count: 2}:  {},
		{Last: 40, Span: 20, Count: 2}:  {},
	} {
		s := ws.NewStack(t.Context(), &ws.Env{Library: lib.Standard(), Limits: ws.DefaultLimits()})
		s.Push(&ws.Series{Buckets: ws.Buckets{Last: 40, Span: 10, Count: 4}}, &ws.Series{Buckets: other})
		require.NoError(t, s.Run("+"))
		require.Equal(t, want, s.Series("the sum").Buckets)
	}
}

// The values are those of java.util.Random.
func TestPRNG(t *testing.T) {
	require.Equal(t, int64(-5025562857975149833), arith.NewPRNG(42).Int64())
	p := arith.NewPRNG(42)
	require.Equal(t, []int{0, 3, 8, 4, 0}, []int{p.IntN(10), p.IntN(10), p.IntN(10), p.IntN(10), p.IntN(10)})
	wstest.NewRunner(t, lib.Standard()).Fails("SRAND", "call PRNG first")
}

func TestDecimalsAgreeWithRationals(t *testing.T) {
	r, random := wstest.NewRunner(t, lib.Standard()), gtstest.Rand(1)
	for range 200 {
		a, b := big.NewRat(random.Int64()-1<<62, 1000), big.NewRat(gtstest.Pick[int64](random, 1, -16, 25, 640), 100)
		for name, op := range map[string]func(z, a, b *big.Rat) *big.Rat{"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo} {
			r.Gives("'"+a.FloatString(3)+"' ->BD '"+b.FloatString(2)+"' ->BD "+name+" 12 BDSCALE BD->", `["`+op(new(big.Rat), a, b).FloatString(12)+`"]`)
		}
	}
	r.Fails("1 3 BDDIV", "never end")
	r.Gives("-129 ->BD true BD-> DUP ->HEX SWAP ->BD TOLONG", `[-129,"ff7f"]`)
}

func TestGrowthIsRefused(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Env.Limits.Memory = 4 << 20
	for _, seed := range []string{"'ab'", "'00' HEX->", "<% 1 %>"} {
		r.Fails(seed+" 1 60 <% DROP DUP + %> FOR", "memory")
	}
	r.Fails("[ 1 ] 1 60 <% DROP DUP 2 ->LIST %> FOR ABS", "memory")
	for _, script := range []string{"9 2000000000 BDPOW", "1 2000000000 BDSHIFTLEFT", "'1e999999999' ->BD", "2000000000 BDRAND", "3 ->BD 1 60 <% DROP DUP * %> FOR", "9000 BDPROBABLEPRIME"} {
		r.Fails(script, "limit")
	}
	r.Env.Limits.Time = 10 * time.Millisecond
	r.Fails("3 200000 BDRAND DUP BDMODPOW", "ran past")
}

func TestNumbersAreNotBoxed(t *testing.T) {
	library := lib.Standard()
	s := ws.NewStack(t.Context(), &ws.Env{Library: library, Limits: ws.DefaultLimits()})
	for name := range strings.FieldsSeq("+ - * / % ** == != < <= > >= MAX MIN ABS SQRT ROUND TOLONG TODOUBLE") {
		run := library.Lookup(name).Run
		require.Zero(t, testing.AllocsPerRun(20, func() {
			s.PushLong(1 << 40)
			s.PushLong(1 << 20)
			run(s)
			s.PushLong(1 << 40)
			s.PushDouble(1.5)
			run(s)
			s.Drop(s.Depth())
		}), name)
	}
}

func BenchmarkOperators(b *testing.B) {
	s := ws.NewStack(b.Context(), &ws.Env{Library: lib.Standard(), Limits: ws.DefaultLimits()})
	for b.Loop() {
		s.Ops = 0
		require.NoError(b, s.Run("0 1 10000 <% 3 * 7 % + DUP 0.5 * 1e9 < DROP %> FOR DROP"))
	}
}

// FuzzDecimal requires that what is read as a decimal be written as one that is the same.
func FuzzDecimal(f *testing.F) {
	library := lib.Standard()
	for _, seed := range []string{"-12.50e-9", "0x1F", "-0b101", "017", ".5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, literal := wstest.NewRunner(t, library), string(ws.AppendQuoted(nil, text))
		_, failure := r.Run(literal + " TOLONG")
		require.NotContains(t, failure, "internal error")
		if _, failure = r.Run(literal + " ->BD DROP"); failure == "" && len(text) < 1000 {
			r.Gives(literal+" ->BD DUP TOSTRING ->BD ==", "[true]")
		}
		require.NotContains(t, failure, "internal error")
	})
}
