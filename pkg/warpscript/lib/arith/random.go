package arith

import (
	"math/rand/v2"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func random() []ws.Function {
	all := []ws.Function{
		{Name: "PRNG", Signature: "seed:LONG →", Help: "Seeds the script's generator, which SRAND and the other seeded functions draw from. It gives the same numbers as java.util.Random.",
			Example: "7 PRNG SRAND 7 PRNG SRAND ==", Gives: "[true]", Run: func(s *ws.Stack) { ws.State[seeding](s).generator = NewPRNG(s.Long("a seed")) }},
		{Name: "SRAND", Signature: "→ DOUBLE", Help: "Draws a number from 0 up to 1 from the generator that PRNG has seeded.",
			Example: "42 PRNG SRAND", Gives: "[0.7275636800328681]", Run: func(s *ws.Stack) { s.PushDouble(Seeded(s).Float64()) }},
	}
	for _, name := range []string{"RAND", "RANDOM"} {
		all = append(all, ws.Function{Name: name, Signature: "→ DOUBLE", Help: "Draws a number from 0 up to 1, which no seed decides.",
			Example: name + " FLOOR", Gives: "[0.0]", Run: func(s *ws.Stack) { s.PushDouble(rand.Float64()) }})
	}
	return all
}

type seeding struct{ generator *PRNG }

// Seeded returns the script's generator, and fails the function if the script has not seeded one.
func Seeded(s *ws.Stack) *PRNG {
	generator := SeededOrNil(s)
	if generator == nil {
		s.Failf("needs a seed: call PRNG first")
	}
	return generator
}

// SeededOrNil returns the script's generator, if the script has seeded one.
func SeededOrNil(s *ws.Stack) *PRNG { return ws.State[seeding](s).generator }

// PRNG is the 48-bit linear congruential generator that java.util.Random specifies.
type PRNG struct{ state uint64 }

const multiplier = 0x5DEECE66D

// NewPRNG returns a generator.
func NewPRNG(seed int64) *PRNG { return &PRNG{uint64(seed) ^ multiplier} }

// Bits returns up to 32 bits.
func (p *PRNG) Bits(n int) uint32 {
	p.state = (p.state*multiplier + 11) % (1 << 48)
	return uint32(p.state >> (48 - n))
}

// Float64 is nextDouble.
func (p *PRNG) Float64() float64 {
	high := uint64(p.Bits(26))
	return float64(high<<27|uint64(p.Bits(27))) / (1 << 53)
}

// Int64 is nextLong.
func (p *PRNG) Int64() int64 {
	high := int64(p.Bits(32))
	return high<<32 + int64(int32(p.Bits(32)))
}

// IntN is nextInt, for n from 1 to 2³¹-1.
func (p *PRNG) IntN(n int) int {
	if n&(n-1) == 0 {
		return int(int64(p.Bits(31)) * int64(n) >> 31)
	}
	for {
		if v := int64(p.Bits(31)); v < 1<<31-(1<<31)%int64(n) {
			return int(v) % n
		}
	}
}

// Shuffle is Collections.shuffle.
func (p *PRNG) Shuffle(n int, swap func(i, j int)) {
	for i := n - 1; i > 0; i-- {
		swap(i, p.IntN(i+1))
	}
}

// Fill is nextBytes.
func (p *PRNG) Fill(data []byte) {
	var word uint32
	for i := range data {
		if i%4 == 0 {
			word = p.Bits(32)
		}
		data[i], word = byte(word), word>>8
	}
}
