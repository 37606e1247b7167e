package stack_test

import (
	"testing"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func TestLevels(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("1 2 0 ROLL 0 ROLLD 0 DUPN 0 DROPN", "[2,1]")
	r.Gives("1 2 3 -1 HIDE DROP STACKTOLIST -2 SHOW", "[[3],2]")
	r.Fails("1 2 3 ROLL", "expects 3 values on the stack, which has 2")
	r.Fails("1 -1 DUPN", "expects -1 values")
	r.Fails("MARK 1 1 HIDE ]", "expects a mark")
}

func TestContextsHoldVariablesRegistersAndDefinitions(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	const change = " 2 'x' STORE 2 POPR9 <% 2 %> 'D' DEF 2 'y' STORE "
	r.Gives("1 'x' STORE 1 POPR9 <% 1 %> 'D' DEF SAVE"+change+"DUP RESTORE"+change+"RESTORE $x PUSHR9 D 'y' DEFINED", "[false,1,1,1]")
	r.Fails("1 256 STORE", "a register from 0 to 255")
}

func TestSnapshotsMakeTheSameAgain(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for _, value := range []string{
		"NULL", "-0.0", "NaN", "-Infinity", "1.0E-7", "-9223372036854775808", "'a%27 %25%0A+é😀'", "'00ff10' HEX->", "'' HEX->",
		"{ 'b' [ 1 [] ] 2.5 { NULL ( 'x' ) } }", "[[ 1 ]]", "COUNTER -4 COUNTERSET", "'+' FUNCREF", "<% 'a b' $x <% @y %> [ 1 ] %>",
		"NEWGTS 'é' RENAME { 'k' 'v' } RELABEL 2 1.0 2.0 3 'a' ADDVALUE 1 NaN NaN NaN 'b' ADDVALUE",
		"NEWENCODER 1 NaN NaN NaN 1 ADDVALUE 2 NaN NaN NaN 'ff' HEX-> ADDVALUE",
	} {
		want, _ := r.Run(value + " DUP TYPEOF")
		r.Gives(value+" SNAPSHOT EVAL DUP TYPEOF", want)
		r.Gives(value+" SNAPSHOTREADABLE EVAL DUP TYPEOF", want)
		r.Gives(value+" DUP 'v' STORE POPR4 SNAPSHOTALL CLEARSYMBOLS CLEARREGS EVAL $v PUSHR4 TYPEOF", want)
	}
	r.Gives("SAVE <% 1 %> MSEC SNAPSHOT", `["'UNSUPPORTED:CONTEXT' <% /* Secure Macro */ %> "]`)
}
