package control_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func TestFaultsTryLetsJumpsPass(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	const rest = " %> <% 'caught' %> <% 'finally' %> TRY 'after' "
	r.Gives("1 3 <% <% BREAK"+rest+"%> FOR 'end'", `["end","finally",1]`)
	r.Gives("1 2 <% <% CONTINUE"+rest+"%> FOR", `["finally",2,"finally",1]`)
	r.Gives("<% STOP"+rest, `["finally"]`)
	r.Gives("<% <% 2 NRETURN"+rest+"%> EVAL 'end'", `["end","finally"]`)
}

func TestLoops(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("MAXLONG 1 - MAXLONG <% %> FOR 2 1 <% %> FOR", "[9223372036854775807,9223372036854775806]")
	r.Gives("0.5 2 <% %> FOR 3 2 <% 1 - %> <% %> FORSTEP", "[2,3,1.5,0.5]")
	r.Gives("1 2 <% RETURN 'no' %> FOR <% 7 9 <% 2 NRETURN %> FOR 'no' %> EVAL", "[7,2,1]")
	r.Gives("1 3 <% <% BREAK %> <% %> WHILE 'no' %> FOR", "[1]")
	r.Gives("0 <% 1 + CONTINUE %> <% DUP 3 == %> UNTIL", "[3]")
	r.Gives("[ 1 2 ] DUP <% +! %> FOREACH", "[[1,2,1,2]]")
	r.Gives("'a😀' <% %> true FOREACH", `[1,"😀",0,"a"]`)
	r.Gives("NEWENCODER 1 NaN NaN NaN 'ff' HEX-> ADDVALUE <% 4 GET ->HEX %> FOREACH", `["ff"]`)
}

func TestTimebox(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	const stubborn = "<% <% true %> <% <% <% true %> <% %> WHILE %> <% %> <% %> TRY %> WHILE %> 1000 TIMEBOX"
	r.Fails(stubborn, "past its time box of 1ms")
	r.Gives("<% "+stubborn+" %> <% CLEAR 'late' %> <% %> TRY", `["late"]`)
	r.Gives("<% 1 STOP 2 %> 0 TIMEBOX 3", "[3,1]")
}

func TestSecureScripts(t *testing.T) {
	r, other := wstest.NewRunner(t, lib.Standard()), wstest.NewRunner(t, lib.Standard())
	seal := func() string {
		stack, _ := r.Run("'k' SECUREKEY <S 4 <% 5 %> S>")
		return "'" + stack[2:len(stack)-2] + "' "
	}
	other.Fails(seal()+"EVALSECURE", "sealed on this server")
	r.Env.Secret, other.Env.Secret = []byte("shared"), []byte("shared")
	other.Gives(seal()+"EVALSECURE", `["<% /* Secure Macro */ %>",4]`)
	other.Fails("'other' SECUREKEY "+seal()+"UNSECURE", "another key")
	other.Fails(seal()+"REVERSE EVALSECURE", "sealed on this server")
	r.Gives("'k' SECUREKEY 'x' EXPORT <% <S 1 DUP 'x' STORE FAIL S> EVALSECURE %> <% %> <% %> TRY", "[]")
	r.Fails("'k' SECUREKEY <% %> 'DROP' DEF <S 'secret' DROP S> EVALSECURE", "ruled out")
	for _, look := range []string{"MACRO->", "VARS", "ASREGS", "{} DEREF"} {
		r.Fails("<% 1 %> MSEC "+look, "cannot look into a secure macro")
	}
}

func FuzzSealedScript(f *testing.F) {
	env := &ws.Env{Library: lib.Standard(), Limits: ws.DefaultLimits()}
	f.Add("AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA")
	f.Fuzz(func(t *testing.T, text string) {
		s := ws.NewStack(t.Context(), env)
		s.Push(text, text)
		require.ErrorContains(t, s.Run("EVALSECURE"), "sealed on this server")
		require.NoError(t, s.Run("'k' SECUREKEY SECURE UNSECURE"))
		assert.Equal(t, text, s.Peek(0))
	})
}

func TestGuardLeaksNothing(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("1 <% <% 'secret' DUP 'x' STORE DUP MSGFAIL %> [] NULL GUARD %> <% ERROR -1 GET 'message' GET SYMBOLS %> <% %> TRY", `[[],"GUARD ran a macro that failed",1]`)
	r.Gives("<% 'secret' STOP %> GUARD", "[]")
	r.Gives("1 'x' STORE <% 2 'x' STORE %> SAVE GUARD $x", "[1]")
}

func TestRewrites(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("<% [ 'a' NULL 'b' 'a' ] STORE <% $b PUSHR0 %> %> ASREGS", `["<% POPR1 POPR2 DROP DROP <% PUSHR2 PUSHR0 %> %>"]`)
	r.Gives("<% [ 'a' 'b' ] STORE $a $b %> [ 'b' ] ASREGS", `["<% [ 'a' 0 ] STORE 'a' LOAD PUSHR0 %>"]`)
	r.Gives("<% $a <% $b PUSHR1 %> %> { 'a' <% + %> 'b' <% 1 2 %> 1 'x' } DEREF", `["<% + <% <% 1 2 %> EVAL 'x' %> %>"]`)
	r.Fails("<% DUP LOAD %> VARS", "known only when it runs")
}

func TestServersMacros(t *testing.T) {
	env := &ws.Env{Library: lib.Standard(), Limits: ws.DefaultLimits(), MacroConfig: map[string]string{"unit@geo": "m", "unit@geo/far": "km"}}
	env.Macros = func(s *ws.Stack, name string) *ws.Macro {
		s.Eval("<% 'unit' 'none' MACROCONFIGDEFAULT %>")
		return &ws.Macro{Name: name, Statements: s.Macro("a macro").Statements}
	}
	s := ws.NewStack(t.Context(), env)
	s.Capabilities["setmacroconfig"] = "unit@geo.*"
	require.NoError(t, s.Run(`'geo' 'g' IMPORT 'geo/far' 'gf' IMPORT
		[ @g/near @gf/x @other NULL 'unit@geo/far' SETMACROCONFIG @gf/x 'ft' 'unit@geo' SETMACROCONFIG @g ]`))
	assert.Equal(t, "[m, km, none, m, ft]", s.ToText(s.Peek(0)))
	require.ErrorContains(t, s.Run("1 'unit@other' SETMACROCONFIG"), "that the capability setmacroconfig allows")
}
