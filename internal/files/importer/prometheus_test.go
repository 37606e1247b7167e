package importer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const dump = `{Zone="n", __name__="up", job="a b", note="say \"}\"\n", on="", sum="é"} 1 1767225600000
{__name__="cpu.idle", "host.name"="a"} -1.5e-07 -2
{__name__="cpu.idle", "host.name"="a"} +Inf 3
{__name__="cpu.idle", "host.name"="a"} NaN 4
`

func TestADumpOfPrometheus(t *testing.T) {
	got, err := read(t, dump, Options{})
	require.NoError(t, err)
	assert.Equal(t, `1767225600000000// up{Zone=n,job=a%20b,note=say%20%22%7D%22%0A,sum=%C3%A9} 1.0
-2000// cpu.idle{host.name=a} -1.5E-7
3000// cpu.idle{host.name=a} Infinity
4000// cpu.idle{host.name=a} NaN(7ff0000000000002)
`, got)

	for line, want := range map[string]string{
		`{__name__="h"} {count:2, sum:3, (1,2]:2} 5`: "native histogram",
		`{__name__="up"} 1`:                          "a value and a time",
		`{__name__="up"} 1 9223372036854776`:         "milliseconds",
		`{__name__="up"} one 5`:                      `"one" is no number`,
		`{__name__="up} 1 5`:                         "labels cannot be read",
		`{job="a"} 1 5`:                              "lacks the label __name__",
		`{__name__="up", a="1", a="2"} 1 5`:          "comes twice",
	} {
		_, err := read(t, dump+line, Options{})
		assert.ErrorContains(t, err, want, line)
	}
}

func FuzzPrometheusDump(f *testing.F) {
	f.Add(dump)
	f.Fuzz(func(t *testing.T, text string) { _, _ = read(t, text, Options{Format: formatPrometheus}) })
}
