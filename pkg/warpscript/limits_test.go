package warpscript_test

import (
	"testing"
	"time"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

const forever = "<% true %> <% %> WHILE"

func TestLimitsThatTryCannotCatch(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Env.Limits.Memory = 1 << 20
	for _, script := range []string{
		"[ 1000000000000 ] RANGE",
		"[ 1 ] 1 60 <% DROP DUP APPEND %> FOR",
		"[ 1 ] 1 60 <% DROP DUP 2 ->LIST %> FOR FLATTEN",
		"[ 1 ] 1 60 <% DROP DUP 2 ->LIST %> FOR SNAPSHOT",
		"<% %> 1 60 <% DROP DUP 2 ->LIST ->MACRO %> FOR MRSEC",
		"[ 10000 ] RANGE <% DROP DROP [ 1000 ] RANGE %> LMAP",
		"[] <% true %> <% 1 +! %> WHILE",
		"<% true %> <% [ 1000 ] RANGE ->MACRO SWAP TOSTRING DEF %> true WHILE",
	} {
		r.Fails("<% "+script+" %> <% %> <% %> TRY", "more memory than the limit")
	}
	r.Env.Limits.Ops = 1000
	r.Fails("<% "+forever+" %> <% %> <% %> TRY", "limit of 1000 operations")
	r.Env.Limits.Ops, r.Env.Limits.Time = 1<<62, 10*time.Millisecond
	r.Fails("<% "+forever+" %> <% %> <% %> TRY", "ran past the limit of 10ms")
}

func TestLimitsThatTryCatches(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Env.Limits.Loop, r.Env.Limits.Symbols, r.Env.Limits.Ops = 5, 2, 1<<62
	for script, words := range map[string]string{
		forever:                                        "5 ms for a loop",
		"<% @m %> 'm' STORE @m":                        "deeper than the limit of 256",
		"1 'a' STORE 2 'b' STORE 3 'c' STORE":          "variables past the limit of 2",
		"[] DUP +! SNAPSHOT":                           "holds itself",
		"{} 1 [] DUP +! PUT":                           "too deep",
		"[ 1 2 ] DUP <% 2 PICK 0 REMOVE %> false LMAP": "shortened the list",
	} {
		r.Fails(script, words)
		r.Gives("<% "+script+" %> <% CLEAR 'caught' %> <% %> TRY", `["caught"]`)
	}
}

func TestSharedValuesCountOnce(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Env.Limits.Memory = 1 << 20
	r.Gives("[ 10000 ] RANGE 'l' STORE $l <% DROP DROP $l %> LMAP SIZE", "[10000]")
	r.Gives("[ 1 ] 1 60 <% DROP DUP 2 ->LIST %> FOR DUP 2 ->LIST UNIQUE SIZE", "[1]")
}
