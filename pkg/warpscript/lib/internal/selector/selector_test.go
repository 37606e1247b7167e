package selector_test

import (
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

const series = "NEWGTS 'temp' RENAME { 'room' 'a=b' '.app' 'x' 'both' 'label' } RELABEL { 'unit' 'C' 'both' 'attribute' } SETATTRIBUTES "

func metaMatch(selector string) string { return series + "'" + selector + "' METAMATCH" }

func filter(selector string) string {
	return "[ [ " + series + "] [] '" + selector + "' filter.byselector ] FILTER SIZE 1 =="
}

func TestMetaMatchAndTheFilterAgree(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for selector, want := range map[string]string{
		"temp{}":                      "[true]",
		"=te.*{}":                     "[false]",
		"~te.*{ room=a=b , ,unit~.}":  "[true]",
		"temp{room~a%253Db}":          "[true]",
		"temp{room=z,room~a.*}":       "[true]",
		"temp{.app=y}":                "[false]",
		"temp{unit=C}{}":              "[false]",
		"temp{unit=}":                 "[false]",
		"temp{unit=}{room=}":          "[true]",
		"temp{both=attribute}":        "[false]",
		"temp{}{both=attribute}":      "[true]",
		"temp{floor~.*}":              "[false]",
		"temp{room~(?!b).*,both~l.*}": "[true]",
	} {
		r.Gives(metaMatch(selector), want)
		r.Gives(filter(selector), want)
	}
	for selector, words := range map[string]string{
		"temp": "class{labels}", "{}": "class{labels}", "temp{}{}{}": "class{labels}{attributes}",
		"temp{room}": "key=value", "temp{room=%25}": "hex digits", "~({}": "bad regular expression",
	} {
		r.Fails(metaMatch(selector), words)
		r.Fails(filter(selector), words)
	}
}

func TestOnlyTheFilterTakesAnEqualsSignInAPattern(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives(filter("temp{room~.=b}"), "[true]")
	r.Gives(metaMatch("temp{room~.=b}"), "[false]")
}

func TestWrittenOutRepeatsCountAgainstTheMemoryLimit(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Fails("[ 1 1000 <% DROP '~"+strings.Repeat("a{999}", 10)+"' filter.byclass %> FOR ]", "memory")
}
