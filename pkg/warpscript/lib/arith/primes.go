package arith

import (
	"crypto/rand"
	"math/big"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// mostPrimeBits keeps one test of primality, which cannot be stopped, to a fraction of a second.
const mostPrimeBits = 4096

func primes() []ws.Function {
	all := []ws.Function{
		{Name: "BDISPROBABLEPRIME", Signature: "BIGDECIMAL certainty:LONG → BOOLEAN", Help: "Tells whether a whole decimal passes the Baillie-PSW test, which no known composite does. With a certainty of 0 every number passes.",
			Example: "97 50 BDISPROBABLEPRIME", Gives: "[true]", Run: func(s *ws.Stack) {
				certainty, n := s.Long("a certainty"), popWhole(s)
				pushBool(s, certainty <= 0 || isPrime(s, new(big.Int).Abs(n)))
			}},
		givingWhole("BDNEXTPROBABLEPRIME", "BIGDECIMAL", "Gives the first prime above a whole decimal.", "89", "97", func(s *ws.Stack) *big.Int {
			n := new(big.Int).Set(popWhole(s))
			if n.Sign() < 0 {
				s.Failf("expects a number that is not negative")
			}
			for n.Add(n, big.NewInt(1)); !isPrime(s, n); {
				n.Add(n, big.NewInt(1))
			}
			return n
		}),
	}
	for _, source := range []struct {
		prefix, seeding, help string
		filler                func(s *ws.Stack) func([]byte)
	}{
		{"BD", "", ".", func(*ws.Stack) func([]byte) { return func(data []byte) { _, _ = rand.Read(data) } }},
		{"SBD", "1 PRNG ", ", from the generator that PRNG has seeded.", func(s *ws.Stack) func([]byte) { return Seeded(s).Fill }},
	} {
		all = append(all,
			ws.Function{Name: source.prefix + "RAND", Signature: "bits:LONG → BIGDECIMAL", Help: "Draws a whole decimal of up to that many bits" + source.help,
				Example: source.seeding + "8 " + source.prefix + "RAND 256 <", Gives: "[true]", Run: func(s *ws.Stack) {
					s.Push(newDecimal(drawBits(s.Count("a number of bits"), source.filler(s)), 0))
				}},
			ws.Function{Name: source.prefix + "PROBABLEPRIME", Signature: "bits:LONG → BIGDECIMAL", Help: "Draws a prime of just that many bits" + source.help,
				Example: source.seeding + "64 " + source.prefix + "PROBABLEPRIME BDBITLENGTH", Gives: "[64]", Run: func(s *ws.Stack) {
					s.Push(newDecimal(drawPrime(s, s.Count("a number of bits"), source.filler(s)), 0))
				}})
	}
	return all
}

func isPrime(s *ws.Stack, n *big.Int) bool {
	if s.Tick(); n.BitLen() > mostPrimeBits {
		s.Failf("is limited to primes of %d bits", mostPrimeBits)
	}
	return n.ProbablyPrime(0)
}

func drawBits(bits int, fill func([]byte)) *big.Int {
	requireSize(int64(bits), mostBits)
	data := make([]byte, (bits+7)/8)
	if fill(data); bits%8 != 0 {
		data[0] &= 1<<(bits%8) - 1
	}
	return new(big.Int).SetBytes(data)
}

func drawPrime(s *ws.Stack, bits int, fill func([]byte)) *big.Int {
	if bits < 2 {
		s.Expect("at least 2 bits", int64(bits))
	}
	for {
		if n := drawBits(bits, fill); isPrime(s, n.SetBit(n, bits-1, 1)) {
			return n
		}
	}
}
