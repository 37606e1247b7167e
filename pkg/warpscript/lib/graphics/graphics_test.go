package graphics_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func encoded(t *testing.T, script string) []byte {
	stack, failure := wstest.NewRunner(t, lib.Standard()).Run(script + " Pencode")
	require.Empty(t, failure)
	data, err := base64.StdEncoding.DecodeString(stack[strings.IndexByte(stack, ',')+1 : strings.LastIndexByte(stack, '"')])
	require.NoError(t, err)
	return data
}

// ink returns how many pixels' worth a script covers of a smooth canvas.
func ink(t *testing.T, script string) (area float64) {
	m, err := png.Decode(bytes.NewReader(encoded(t, "100 100 '2D3' PGraphics "+script)))
	require.NoError(t, err)
	for i := range 100 * 100 {
		_, _, _, alpha := m.At(i%100, i/100).RGBA()
		area += float64(alpha) / 0xffff
	}
	return area
}

func TestFaultsDistanceInThreeDimensions(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives("1 1 '2D' PGraphics 1 1 1 3 4 7 Pdist", "[7.0,null]") // 2² + 3² + 6² = 7²
}

func TestFiguresCoverTheirArea(t *testing.T) {
	const pi = 3.14159265
	drawing := func(content string) string {
		return `'<svg width="100" height="100">` + content + `</svg>' PloadShape Pshape`
	}
	for script, area := range map[string]float64{
		"PnoStroke 10.25 10.5 20.5 30 Prect":                                                             20.5 * 30,
		"PnoStroke 50 50 80 40 Pellipse":                                                                 pi * 40 * 20,
		"PnoStroke 50 50 80 80 1 3 Parc":                                                                 40 * 40,
		"PnoStroke 50 10 Ptranslate 0.7 Protate 2 1 Pscale 0 0 20 30 Prect":                              40 * 30,
		"10 PstrokeWeight 20 20 50 60 Pline":                                                             50*10 + pi*25,
		"10 PstrokeWeight 'PROJECT' PstrokeCap 20 20 50 60 Pline":                                        60 * 10,
		"10 PstrokeWeight PnoFill 20 20 50 50 Prect":                                                     60*60 - 40*40,
		"10 PstrokeWeight PnoFill 'BEVEL' PstrokeJoin 20 20 50 50 Prect":                                 60*60 - 40*40 - 50,
		"6 PstrokeWeight PnoFill 50 50 60 60 Pellipse":                                                   pi * 60 * 6,
		"0 0 0 51 Pstroke 10 PstrokeWeight PnoFill 20 20 50 50 Prect":                                    (60*60 - 40*40) / 5,
		"10 10 30 20 Pclip 1e30 PstrokeWeight 0 0 Ppoint":                                                30 * 20,
		"PnoStroke -1e30 -1e30 1e38 1e38 Prect":                                                          100 * 100,
		"PnoStroke PbeginShape 1 300 <% DROP 10 10 Pvertex 60 10 Pvertex 10 50 Pvertex %> FOR PendShape": 50 * 40 / 2,
		"NaN 0 9 9 Pline 0 Pscale 0 0 9 9 Prect":                                                         0,
		drawing(`<path d="M10,50a40 40 0 0140-40v40z"/>`):                                                pi * 400,
		drawing(`<path d="M10,50A40 40 0 1 0 50 10V50z"/>`):                                              pi * 1200,
		drawing(`<path fill-rule="evenodd" d="M0 0h40v40H0zm10 10 20 0 0 20-20 0z"/>`):                   1200,
		drawing(`<defs><circle r="9"/></defs><rect width="10%25" height="2e1" transform="scale(2)"/>`):   800,
	} {
		require.InDelta(t, area, ink(t, script), area/200, script)
	}
}

func TestSharpPixels(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for script, want := range map[string]string{
		"0 0 3 3 Pline": "#... .#.. ..#. ...#", "PnoFill 0 0 2 3 Prect": "###. #.#. #.#. ###.", "-1e30 1 1e30 1 Pline": ".... #### .... ....",
		"PnoStroke 1 1 2 2 Prect": ".... .##. .##. ....", "0 0 1 0 Pline 0 0 3 1 1 0 3 1 Pcopy": "###. .... .... ....",
	} {
		r.Gives("4 4 '2D' PGraphics "+script+" Ppixels SWAP DROP '' SWAP <% 0 == <% '.' %> <% '#' %> IFTE + %> FOREACH", fmt.Sprintf("[%q]", strings.ReplaceAll(want, " ", "")))
	}
}

func TestTextWraps(t *testing.T) {
	word := ink(t, "20 PtextSize 'HHH' 0 20 Ptext")
	require.InEpsilon(t, 3*word, ink(t, "20 PtextSize 'HHH HHH HHH HHH HHH' 0 0 60 90 Ptext"), 0.01)
	require.InEpsilon(t, 2*word, ink(t, "20 PtextSize 'HHHHHH' 0 0 45 90 Ptext"), 0.01)
	require.Greater(t, ink(t, "'Sans-Bold' 20 PcreateFont PtextFont 'HHH' 0 20 Ptext"), 1.2*word)
}

func TestResizeAverages(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives("8 1 '2D' PGraphics 0 Pbackground 0 0 0xff0000c8 Pset 1 1 Presize 0 0 Pget Pblue", "[25.0,null]")
}

func TestTextChunks(t *testing.T) {
	data := encoded(t, "1 1 '2D' PGraphics { 'tEXt' [ { 'keyword' 'Title' 'text' 'é' } ] 'iTXt' [ { 'keyword' 'k' 'text' 'é' 'languageTag' 'fr' } ] 'zTXt' [ { 'keyword' 'z' 'text' '' } ] }")
	for _, chunk := range []string{"\x07tEXtTitle\x00\xe9", "iTXtk\x00\x00\x00fr\x00\x00é", "zTXtz\x00\x00\x78"} {
		require.Contains(t, string(data), chunk)
	}
	_, err := png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
}

func TestLimits(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	large := base64.StdEncoding.EncodeToString(encoded(t, "11 10 '2D' PGraphics"))
	r.Env.Limits.Pixels = 100
	for _, script := range []string{
		"4294967297 4294967297 '2D' PGraphics", "10 10 '2D' PGraphics 0 0 11 10 Pget", "10 10 '2D' PGraphics 0 11 Presize", "'data:image/png;base64," + large + "' Pdecode",
	} {
		r.Fails(script, "limit of 100")
	}
	r.Fails("1 1 '2D' PGraphics 'file:///font.ttf' PcreateFont", "does not load fonts")
	r.Fails("1 1 '2D' PGraphics 1 2 3 Prect", "4 or 5 or 8 arguments")
}

func survives(f *testing.F, script string, value func(string) any) {
	env := ws.Env{Library: lib.Standard(), Limits: ws.DefaultLimits()}
	env.Limits.Pixels = 10_000
	f.Fuzz(func(t *testing.T, text string) {
		s := ws.NewStack(t.Context(), &env)
		s.Push(value(text))
		if err := s.Run(script); err != nil {
			require.NotContains(t, err.Error(), "internal error")
		}
	})
}

func FuzzSVG(f *testing.F) {
	f.Add(`<svg viewBox="0 0 9 9"><g transform="rotate(9 1 1) scale(2)" style="stroke:#f00;stroke-width:3mm"><rect width="5" height="5" rx="1" fill="rgb(1,2,3)"/>` +
		`<path d="M1 1c1 2 3 4 5 6s1 2 3 4q1 2 3 4t1 2a1 2 3 0 1 4 5h1v1z"/></g></svg>`)
	survives(f, "PloadShape 's' STORE [ '2D' '2D3' ] <% 20 20 ROT PGraphics $s Pshape %> FOREACH", func(text string) any { return text })
}

func FuzzDecode(f *testing.F) {
	var asPNG, asGIF, asJPEG strings.Builder
	m := image.NewGray(image.Rect(0, 0, 3, 2))
	require.NoError(f, png.Encode(&asPNG, m))
	require.NoError(f, gif.Encode(&asGIF, m, nil))
	require.NoError(f, jpeg.Encode(&asJPEG, m, nil))
	for _, seed := range []string{asPNG.String(), asGIF.String(), asJPEG.String()} {
		wstest.NewRunner(f, lib.Standard()).Gives("'data:image/any,"+base64.StdEncoding.EncodeToString([]byte(seed))+"' Pdecode Psize", "[2,3]")
		f.Add(seed)
	}
	survives(f, "Pdecode Pencode", func(text string) any { return []byte(text) })
}
