package arith

import (
	"math/big"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// popDecimal pops anything that ->BD takes.
func popDecimal(s *ws.Stack) *Decimal { return toDecimal(s, s.Pop()) }

// givingDecimal completes a function that takes those arguments, and whose example leaves a decimal with that text.
func givingDecimal(name, arguments, help, operands, gives string, run func(s *ws.Stack) *Decimal) ws.Function {
	return ws.Function{Name: name, Signature: arguments + " → BIGDECIMAL", Help: help,
		Example: operands + " " + name + " TOSTRING", Gives: `["` + gives + `"]`, Run: func(s *ws.Stack) { s.Push(run(s)) }}
}

func decimals() []ws.Function {
	unary := func(name, help, operand, gives string, f func(*Decimal) *Decimal) ws.Function {
		return givingDecimal(name, "BIGDECIMAL", help, operand, gives, func(s *ws.Stack) *Decimal { return f(popDecimal(s)) })
	}
	binary := func(name, help, gives string, f func(a, b *Decimal) *Decimal) ws.Function {
		return givingDecimal(name, "a:BIGDECIMAL b:BIGDECIMAL", help, "'7.5' '0.4'", gives, func(s *ws.Stack) *Decimal {
			b := popDecimal(s)
			return f(popDecimal(s), b)
		})
	}
	pick := func(sign int) func(a, b *Decimal) *Decimal {
		return func(a, b *Decimal) *Decimal {
			if a.compare(b) == sign {
				return a
			}
			return b
		}
	}
	return []ws.Function{
		givingDecimal("->BD", "value", "Makes an exact decimal of a number, of text, which may start with 0x or 0b, or of bytes in two's complement. "+
			"The operators work on decimals, and the BD functions convert their arguments in this way.", "'12.50'", "12.50", popDecimal),
		{Name: "BD->", Signature: "BIGDECIMAL → STRING | BIGDECIMAL bytes:BOOLEAN → BYTES", Help: "Writes a decimal without an exponent, or if asked a whole one as bytes in two's complement.",
			Example: "'1.2E3' ->BD BD->", Gives: `["1200"]`, Run: func(s *ws.Stack) {
				if asBytes, d := ws.Optional(s, false), ws.Arg[*Decimal](s, "a BIGDECIMAL"); asBytes {
					s.Push(toTwosComplement(d.whole()))
				} else {
					s.Push(d.plain())
				}
			}},
		binary("BDADD", "Adds decimals.", "7.9", (*Decimal).add),
		binary("BDSUB", "Subtracts b from a.", "7.1", (*Decimal).subtract),
		binary("BDMUL", "Multiplies decimals.", "3.00", (*Decimal).multiply),
		binary("BDDIV", "Divides a by b exactly, and fails if the digits would never end.", "18.75", (*Decimal).divide),
		binary("BDDIVINT", "Gives the whole part of a divided by b.", "18", (*Decimal).quotient),
		binary("BDREM", "Gives the remainder of BDDIVINT, which has the sign of a.", "0.3", (*Decimal).remainder),
		binary("BDMAX", "Gives the greater decimal.", "7.5", pick(1)),
		binary("BDMIN", "Gives the lesser decimal.", "0.4", pick(-1)),
		unary("BDNEG", "Changes the sign of a decimal.", "'2.50'", "-2.50", (*Decimal).negated),
		unary("BDABS", "Gives the absolute value of a decimal.", "'-2.50'", "2.50", func(d *Decimal) *Decimal { return &Decimal{new(big.Int).Abs(d.units), d.scale} }),
		unary("BDFLOOR", "Rounds a decimal down.", "'-2.5'", "-3", (*Decimal).floor),
		unary("BDCEIL", "Rounds a decimal up.", "'2.1'", "3", func(d *Decimal) *Decimal { return d.negated().floor().negated() }),
		unary("BDROUND", "Rounds a decimal to the nearest whole number, and a half away from zero, unless the decimal has just one place, when a half goes upward.", "'-2.5'", "-2", roundDecimal),
		unary("BDCLEAR", "Removes the fraction of a decimal.", "'-2.9'", "-2", func(d *Decimal) *Decimal { return newDecimal(d.truncated(), 0) }),
		unary("BDULP", "Gives the worth of a decimal's last digit.", "'2.50'", "0.01", func(d *Decimal) *Decimal { return &Decimal{big.NewInt(1), d.scale} }),
		unary("BDSTRIP", "Removes the zeros at the end of a decimal.", "'2.500'", "2.5", func(d *Decimal) *Decimal {
			if d.units.Sign() == 0 {
				return d.nearScale(0)
			}
			return d.nearScale(-mostDigits)
		}),
		givingDecimal("BDPOW", "BIGDECIMAL n:LONG", "Raises a decimal to a whole power.", "'1.1' 3", "1.331", func(s *ws.Stack) *Decimal {
			if d, ok := s.Peek(0).(*Decimal); ok {
				s.Top(1)[0] = ws.SlotOf(d.small())
			}
			n := s.Long("an exponent")
			return popDecimal(s).power(n)
		}),
		{Name: "BDSCALE", Signature: "BIGDECIMAL → LONG | BIGDECIMAL places:LONG → BIGDECIMAL", Help: "Gives the number of digits after a decimal's point, or sets it, which fails if a digit would be lost.",
			Example: "'2.5' 3 BDSCALE BDSCALE", Gives: "[3]", Run: func(s *ws.Stack) {
				if ws.Is[*Decimal](s) {
					s.PushLong(int64(popDecimal(s).scale))
					return
				}
				scale := s.Long("a BIGDECIMAL or a number of places")
				requireSize(scale, mostDigits)
				s.Push(popDecimal(s).atScale(int(scale)))
			}},
		{Name: "BDSIGNUM", Signature: "BIGDECIMAL → LONG", Help: "Gives -1, 0 or 1, by the sign of a decimal.",
			Example: "'-0.1' BDSIGNUM", Gives: "[-1]", Run: func(s *ws.Stack) { s.PushLong(int64(popDecimal(s).units.Sign())) }},
		{Name: "BDCOMP", Signature: "a:BIGDECIMAL b:BIGDECIMAL → LONG", Help: "Gives -1, 0 or 1 as a is less than, equal to or greater than b.",
			Example: "'2.50' '2.5' BDCOMP", Gives: "[0]", Run: func(s *ws.Stack) {
				b := popDecimal(s)
				s.PushLong(int64(popDecimal(s).compare(b)))
			}},
		{Name: "BDDIVIDEANDREMAINDER", Signature: "a:BIGDECIMAL b:BIGDECIMAL → quotient:BIGDECIMAL remainder:BIGDECIMAL", Help: "Gives what BDDIVINT and BDREM do.",
			Example: "17 5 BDDIVIDEANDREMAINDER", Gives: "[2,3]", Run: func(s *ws.Stack) {
				b, a := popDecimal(s), popDecimal(s)
				s.Push(a.quotient(b), a.remainder(b))
			}},
	}
}

// roundDecimal treats -2.5 and -2.50 differently because Warp 10 does.
func roundDecimal(d *Decimal) *Decimal {
	if d.units.Sign() < 0 && d.scale != 1 {
		return roundDecimal(d.negated()).negated()
	}
	return d.add(&Decimal{big.NewInt(5), 1}).floor()
}
