package text_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/wstest"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func literal(text string) string { return string(ws.AppendQuoted(nil, text)) + " " }
func only(text string) string    { return "[" + strconv.Quote(text) + "]" }

func TestFaultsOfJoinAndReplace(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("[ '' '' 'a' '' ] ',' JOIN", only(",,a,"))
	r.Gives("'a1b2' '[0-9]' MATCHER 'm' STORE $m '_' REPLACE 'a1b2' $m '_' REPLACEALL '7' $m MATCH", `[["7"],"a_b_","a_b2"]`)
}

func TestSubstringCountsUTF16(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("'a😀é' -3 2 SUBSTRING 'a😀é' 2 SUBSTRING 'a😀é' 0 2 SUBSTRING", `["a\ufffd","\ufffdé","😀"]`)
	r.Fails("'a😀é' 4 SUBSTRING", "outside a length of 4")
}

func TestReplacements(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for _, c := range [][4]string{
		{"abc", "b*", "-", "-a--c-"}, {"é😀é", "é", "$0$0", "éé😀éé"}, {"ab", "(?<n>a)(b)", "$2${n}", "ba"},
		{"ab", "(a)", "$12", "a2b"}, {"ab", "(a)|(b)", "[$2]", "[][b]"}, {"a", "a", `\$\é`, "$é"},
	} {
		r.Gives(literal(c[0])+literal(c[1])+literal(c[2])+"REPLACEALL", only(c[3]))
	}
	for _, bad := range []string{"$", `\`, "$1", "${x}", "${"} {
		r.Fails("'a' 'a' "+literal(bad)+"REPLACE", "expects a replacement")
	}
}

// The texts are what Warp 10 gives.
func TestTemplates(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	const values = "{ 'on' true 'l' [ 1 2 ] 'v' 'x' 'm' { 'k' 'a=b' } 'zero' 0 'none' '' } TEMPLATE"
	for template, want := range map[string]string{
		"a\n  {{#l}}\n{{.}},\n  {{/l}}\nb":             "a\n1,\n2,\nb",
		"a {{#l}}\n{{.}}\n{{/l}} b":                    "a 1\n2\n b",
		"{{#l}}{{.}}{{/l}}\nb":                         "12\nb",
		"{{#l}}\n{{.}}{{/l}}\nb":                       "12b",
		"{{m.k}} {{&m.k}} {{#m}}{{v}}{{/m}}":           "a&#61;b a=b x",
		"{{#zero}}1{{/zero}}{{^none}}2{{/none}}{{!c}}": "12",
		"{{=<% %>=}}<%v%>{{v}}":                        "x{{v}}",
	} {
		r.Gives(literal(template)+values, only(want))
	}
	r.Fails("'{{#on}}' "+values, "no end")
	r.Fails("'{{>other}}' "+values, "cannot include")
}

// The texts are what Java gives.
func TestFormats(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for _, c := range [][3]string{
		{"%.2f %.0f %.1f", "1.005 0.5 9.96", "1.01 1 10.0"},
		{"%e %.2E %g %.3g", "12345.678 0.00012 0.5 1e10", "1.234568e+04 1.20E-04 0.500000 1.00e+10"},
		{"%(08d|%+,d|%#06x|%o", "-42 1234 255 8", "(000042)|+1,234|0x00ff|10"},
		{"%2$s %1$S %<.1s %b%%", "'ab' NULL", "null AB a true%"},
		{"%tF %<tT.%<tL", "86401002", "1970-01-02 00:00:01.002"},
		{"%,.1f %5f", "'-12345678901234567890.25' ->BD NaN", "-12,345,678,901,234,567,890.3   NaN"},
	} {
		r.Gives(literal(c[0])+"[ "+c[1]+" ] STRINGFORMAT", only(c[2]))
	}
	r.Gives(literal("%,.1f")+"[ 1234.5 ] 'de' STRINGFORMAT", only("1.234,5"))
	for _, bad := range []string{"%", "%q", "%-d", "%.2d"} {
		r.Fails(literal(bad)+"[ 1 ] STRINGFORMAT", "expects a conversion")
	}
}

func TestAlternationMatchesJustItsWords(t *testing.T) {
	r, random := wstest.NewRunner(t, lib.Standard()), gtstest.Rand(1)
	word := func() (text string) {
		for range random.IntN(4) {
			text += gtstest.Pick(random, "a", "b", "é", "è", ".", `\`, "^")
		}
		return literal(text)
	}
	for range 300 {
		words := []string{word(), word(), word(), word(), word(), word()}
		for _, probe := range []string{words[0], word()} {
			r.Gives(probe+"[ "+strings.Join(words, "")+"] REOPTALT MATCH SIZE 0 >", fmt.Sprintf("[%t]", slices.Contains(words, probe)))
		}
	}
}

func TestGrowthIsRefused(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Env.Limits.Memory = 4 << 20
	const list = "{ 'l' [ 1 100 <% %> FOR ] } TEMPLATE"
	nested := func(body string) string {
		return literal(strings.Repeat("{{#l}}", 9) + body + strings.Repeat("{{/l}}", 9))
	}
	r.Fails("'ab' 1 9 <% DROP DUP '' SWAP REPLACEALL %> FOR", "memory")
	r.Fails("'ab' 1 60 <% DROP DUP DUP 2 JOIN %> FOR", "memory")
	r.Fails(literal("%2000000000d")+"[ 1 ] STRINGFORMAT", "memory")
	r.Fails(literal("%.2000000000f")+"[ 1.0 ] STRINGFORMAT", "memory")
	r.Fails(nested(strings.Repeat("x", 999))+list, "memory")
	r.Env.Limits.Time = 10 * time.Millisecond
	r.Fails(nested("")+list, "ran past")
}

func FuzzParsers(f *testing.F) {
	library := lib.Standard()
	for _, seed := range []string{"a\n {{#l}}\n{{.}}{{/l}}{{=< >=}}<m.k>", "%2$(,010.2f %1$#x %<tc %2$g", `$1${n}\$`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := wstest.NewRunner(t, library)
		r.Env.Limits.Time, r.Env.Limits.Memory = 100*time.Millisecond, 4<<20
		for _, use := range []string{"{ 'l' [ 1 2 ] 'm' { 'k' 1 } } TEMPLATE", "[ -12 0.0995 ] STRINGFORMAT", "'ab' '(?<n>a)' ROT REPLACEALL", "URLDECODE"} {
			_, failure := r.Run(literal(text) + use)
			require.NotContains(t, failure, "internal error")
		}
	})
}
