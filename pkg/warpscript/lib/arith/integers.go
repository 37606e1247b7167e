package arith

import (
	"math/big"
	"math/bits"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func popWhole(s *ws.Stack) *big.Int { return popDecimal(s).whole() }

func givingWhole(name, arguments, help, operands, gives string, run func(s *ws.Stack) *big.Int) ws.Function {
	return givingDecimal(name, arguments, help, operands, gives, func(s *ws.Stack) *Decimal { return newDecimal(run(s), 0) })
}

// integers returns the functions on whole decimals, whose bits are in two's complement.
func integers() []ws.Function {
	binary := func(name, help, operands, gives string, f func(result, a, b *big.Int) *big.Int) ws.Function {
		return givingWhole(name, "a:BIGDECIMAL b:BIGDECIMAL", help, operands, gives, func(s *ws.Stack) *big.Int {
			b := popWhole(s)
			return f(new(big.Int), popWhole(s), b)
		})
	}
	onBit := func(name, help, gives string, f func(result, n, bit *big.Int) *big.Int) ws.Function {
		return givingWhole(name, "BIGDECIMAL bit:LONG", help+" one bit of a whole decimal.", "13 2", gives, func(s *ws.Stack) *big.Int {
			bit := shifted(big.NewInt(1), int64(s.Count("a bit")))
			return f(new(big.Int), popWhole(s), bit)
		})
	}
	shift := func(name, side, gives string, sign int64) ws.Function {
		return givingWhole(name, "BIGDECIMAL bits:LONG", "Shifts a whole decimal "+side+".", "12 2", gives, func(s *ws.Stack) *big.Int {
			by := toIntExact(s.Long("a number of bits"))
			return shifted(popWhole(s), sign*by)
		})
	}
	measure := func(name, help, gives string, f func(n *big.Int) int) ws.Function {
		return ws.Function{Name: name, Signature: "BIGDECIMAL → LONG", Help: help, Example: "56 " + name, Gives: gives,
			Run: func(s *ws.Stack) { s.PushLong(int64(f(popWhole(s)))) }}
	}
	return slices.Concat(primes(), []ws.Function{
		binary("BDAND", "Gives the bits that are set in both whole decimals.", "12 10", "8", (*big.Int).And),
		binary("BDOR", "Gives the bits that are set in either whole decimal.", "12 10", "14", (*big.Int).Or),
		binary("BDXOR", "Gives the bits that are set in just one of two whole decimals.", "12 10", "6", (*big.Int).Xor),
		binary("BDANDNOT", "Gives the bits that are set in a and not in b.", "12 10", "4", (*big.Int).AndNot),
		binary("BDGCD", "Gives the greatest common divisor.", "12 18", "6", func(result, a, b *big.Int) *big.Int { return result.GCD(nil, nil, a, b) }),
		binary("BDMOD", "Gives a modulo b, which is never negative.", "-7 5", "3", func(result, a, b *big.Int) *big.Int { return result.Mod(a, modulus(b)) }),
		binary("BDMODINVERSE", "Gives the number that makes 1, modulo b, when multiplied by a.", "3 7", "5", func(_, a, b *big.Int) *big.Int { return modInverse(a, b) }),
		givingWhole("BDMODPOW", "base:BIGDECIMAL exponent:BIGDECIMAL modulus:BIGDECIMAL", "Raises a whole decimal to a power, modulo another.", "2 10 1000", "24", func(s *ws.Stack) *big.Int {
			m, exponent, base := popWhole(s), popWhole(s), popWhole(s)
			return modPow(s, base, exponent, modulus(m))
		}),
		givingWhole("BDNOT", "BIGDECIMAL", "Flips every bit of a whole decimal.", "5", "-6", func(s *ws.Stack) *big.Int { return new(big.Int).Not(popWhole(s)) }),
		onBit("BDSETBIT", "Sets", "13", (*big.Int).Or),
		onBit("BDCLEARBIT", "Clears", "9", (*big.Int).AndNot),
		onBit("BDFLIPBIT", "Flips", "9", (*big.Int).Xor),
		{Name: "BDTESTBIT", Signature: "BIGDECIMAL bit:LONG → BOOLEAN", Help: "Tells whether one bit of a whole decimal is set.",
			Example: "13 2 BDTESTBIT", Gives: "[true]", Run: func(s *ws.Stack) {
				bit := s.Count("a bit")
				pushBool(s, popWhole(s).Bit(bit) == 1)
			}},
		shift("BDSHIFTLEFT", "left", "48", 1),
		shift("BDSHIFTRIGHT", "right", "3", -1),
		measure("BDBITLENGTH", "Gives the number of bits that a whole decimal needs, beside its sign.", "[6]", func(n *big.Int) int { return magnitude(n).BitLen() }),
		measure("BDBITCOUNT", "Counts the bits of a whole decimal that differ from its sign.", "[3]", func(n *big.Int) (count int) {
			for _, word := range magnitude(n).Bits() {
				count += bits.OnesCount(uint(word))
			}
			return count
		}),
		measure("BDLOWESTSETBIT", "Gives the index of the lowest bit that is set in a whole decimal, or -1 for 0.", "[3]", func(n *big.Int) int {
			if n.Sign() == 0 {
				return -1
			}
			return int(n.TrailingZeroBits())
		}),
	})
}

func modulus(m *big.Int) *big.Int {
	if m.Sign() <= 0 {
		refuse("expects a modulus above 0")
	}
	return m
}

func modInverse(n, m *big.Int) *big.Int {
	inverse := new(big.Int).ModInverse(n, modulus(m))
	if inverse == nil {
		refuse("is given a number that has no inverse for that modulus")
	}
	return inverse
}

// modPow goes bit by bit, so that the script can be stopped.
func modPow(s *ws.Stack, base, exponent, m *big.Int) *big.Int {
	if base = new(big.Int).Mod(base, m); exponent.Sign() < 0 {
		base, exponent = modInverse(base, m), new(big.Int).Neg(exponent)
	}
	result, product := big.NewInt(1), new(big.Int)
	for i := exponent.BitLen() - 1; i >= 0; i-- {
		s.Tick()
		if result.Mod(product.Mul(result, result), m); exponent.Bit(i) == 1 {
			result.Mod(product.Mul(result, base), m)
		}
	}
	return result.Mod(result, m)
}
