package stack

import (
	"strconv"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// RegisterCount is the number of registers.
const RegisterCount = 256

// Register returns a register, which is valid until the next call.
func Register(s *ws.Stack, number int64) *ws.Slot {
	if number < 0 || number >= RegisterCount {
		s.Expect("a register from 0 to 255", number)
	}
	for int64(len(s.Registers)) <= number {
		s.Registers = append(s.Registers, ws.Slot{})
	}
	return &s.Registers[number]
}

// RunRegister runs the macro in a register.
func RunRegister(s *ws.Stack, number int64) {
	s.Call(ws.As[*ws.Macro](s, Register(s, number).Any(), "a macro in the register"))
}

func registerFunctions() []ws.Function {
	all := append(make([]ws.Function, 0, 1+4*RegisterCount), ws.Function{
		Name: "CLEARREGS", Signature: "→",
		Help: "Sets the registers, 0 to 255, to NULL. POPR<n> sets register n, CPOPR<n> does so if it is NULL, PUSHR<n> gives its value " +
			"and RUNR<n> runs the macro in it.",
		Example: "4 POPR7 CLEARREGS PUSHR7", Gives: "[null]", Run: func(s *ws.Stack) { s.Registers = nil }})
	for number := range int64(RegisterCount) {
		n := strconv.FormatInt(number, 10)
		example := "<% 4 %> POPR" + n + " 5 CPOPR" + n + " RUNR" + n + " PUSHR" + n + " EVAL"
		add := func(prefix, signature, help string, run func(*ws.Stack)) {
			all = append(all, ws.Function{Name: prefix + n, Signature: signature, Help: help, Example: example, Gives: "[4,4]", Unlisted: true, Run: run})
		}
		add("POPR", "value →", "Sets a register.", func(s *ws.Stack) { *Register(s, number) = s.PopSlot() })
		add("CPOPR", "value →", "Sets a register if it is NULL.", func(s *ws.Stack) { assign(s, number, s.PopSlot(), true) })
		add("PUSHR", "→ value", "Gives a register's value.", func(s *ws.Stack) { s.PushSlot(*Register(s, number)) })
		add("RUNR", "… → …", "Runs the macro in a register.", func(s *ws.Stack) { RunRegister(s, number) })
	}
	return all
}
