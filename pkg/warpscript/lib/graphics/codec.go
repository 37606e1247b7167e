package graphics

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

// metered lets a script's limits stop an encoder or a decoder.
type metered struct {
	s    *ws.Stack
	data []byte
}

func (m *metered) Write(p []byte) (int, error) {
	m.data = append(m.data, p...)
	m.s.Fit(4 * len(m.data))
	return len(p), nil
}

func (m *metered) Read(p []byte) (int, error) {
	if m.s.Tick(); len(m.data) == 0 {
		return 0, io.EOF
	}
	n := copy(p, m.data)
	m.data = m.data[n:]
	return n, nil
}

// dataURI returns an image as a PNG or a JPEG, as the options say.
func dataURI(s *ws.Stack, m *raster.Image, options *ws.Map) string {
	s.Alloc(len(m.Pix)+8*m.Width, 4)
	out, pixels, format := metered{s: s}, m.Standard(), "png"
	if v, ok := options.Get("format"); ok {
		format = s.ToText(v)
	}
	switch format {
	case "png":
		s.Must(png.Encode(&out, pixels))
		const afterHeader = 33
		out.data = slices.Insert(out.data, afterHeader, textChunks(s, options)...)
	case "jpeg":
		quality := int64(jpeg.DefaultQuality)
		if v, ok := options.Get("quality"); ok {
			if share, ok := v.(float64); ok {
				v = 100*share + 0.5
			}
			if quality = s.AsLong(v, "a quality"); quality < 0 || quality > 100 {
				s.Failf("expects a quality from 0 to 100, or from 0.0 to 1.0")
			}
		}
		// As RGBA the colors are taken as they are, whatever their opacity.
		s.Must(jpeg.Encode(&out, (*image.RGBA)(pixels), &jpeg.Options{Quality: int(quality)}))
	default:
		s.Expect("the format 'png' or 'jpeg'", format)
	}
	return "data:image/" + format + ";base64," + base64.StdEncoding.EncodeToString(out.data)
}

// textChunks returns the chunks of a PNG that the options ask for.
func textChunks(s *ws.Stack, options *ws.Map) (chunks []byte) {
	for _, e := range options.Entries() {
		kind, _ := e.Key.(string)
		if kind == "format" {
			continue
		} else if kind != "tEXt" && kind != "zTXt" && kind != "iTXt" {
			s.Expect("the key 'format', 'tEXt', 'zTXt' or 'iTXt'", e.Key)
		}
		for _, item := range ws.As[*ws.List](s, e.Value, "a list of chunks").Items {
			body := append([]byte(kind), textChunk(s, kind, ws.As[*ws.Map](s, item, "a map for each chunk"))...)
			chunks = append(binary.BigEndian.AppendUint32(chunks, uint32(len(body)-len(kind))), body...)
			chunks = binary.BigEndian.AppendUint32(chunks, crc32.ChecksumIEEE(body))
			s.Fit(4 * len(chunks))
		}
	}
	return chunks
}

func textChunk(s *ws.Stack, kind string, fields *ws.Map) []byte {
	body := append(latin1(ws.As[string](s, fields.Value("keyword"), "a 'keyword' (STRING)")), 0)
	text := ws.As[string](s, fields.Value("text"), "a 'text' (STRING)")
	switch kind {
	case "tEXt":
		return append(body, latin1(text)...)
	case "zTXt":
		return slices.Concat(body, []byte{0}, deflated(s, latin1(text)))
	}
	language, _ := fields.Value("languageTag").(string)
	translated, _ := fields.Value("translatedKeyword").(string)
	names := []byte(language + "\x00" + translated + "\x00")
	if fields.Value("compressionFlag") == true {
		return slices.Concat(body, []byte{1, 0}, names, deflated(s, []byte(text)))
	}
	return slices.Concat(body, []byte{0, 0}, names, []byte(text))
}

func latin1(text string) (data []byte) {
	for _, r := range text {
		if r > 0xff {
			r = '?'
		}
		data = append(data, byte(r))
	}
	return data
}

func deflated(s *ws.Stack, data []byte) []byte {
	out := metered{s: s}
	w := zlib.NewWriter(&out)
	_, err := w.Write(data)
	s.Must(err)
	s.Must(w.Close())
	return out.data
}

func decode(s *ws.Stack) {
	var data []byte
	if ws.Is[string](s) {
		uri := s.Text("an image")
		_, text, _ := strings.Cut(uri, ",")
		if !strings.HasPrefix(uri, "data:image/") {
			s.Expect("bytes, or an address that starts with data:image/", uri)
		}
		var err error
		data, err = base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "").Replace(text))
		s.Must(err)
	} else {
		data = s.Bytes("an image")
	}
	measure, read := png.DecodeConfig, png.Decode
	if bytes.HasPrefix(data, []byte("GIF")) {
		measure, read = gif.DecodeConfig, gif.Decode
	} else if bytes.HasPrefix(data, []byte("\xff\xd8")) {
		measure, read = jpeg.DecodeConfig, jpeg.Decode
	}
	size, err := measure(bytes.NewReader(data))
	s.Must(err)
	allocate(s, int64(size.Width), int64(size.Height))
	s.Alloc(size.Width*size.Height, 20) // the most that a decoder holds, which is for a progressive JPEG
	decoded, err := read(&metered{s, data})
	s.Must(err)
	m := raster.NewImage(size.Width, size.Height)
	m.Paste(raster.FromStandard(decoded, s), decoded.Bounds().Min)
	s.Push(&picture{m})
}

// AppendScript appends the image as a PNG, and Pdecode.
func (p *picture) AppendScript(dst []byte, s *ws.Stack) []byte {
	return append(ws.AppendQuoted(dst, dataURI(s, p.Image, ws.NewMap())), " Pdecode "...)
}

func codecFunctions() []ws.Function {
	const white = "2 1 '2D' PGraphics 255 Pbackground Pencode "
	return []ws.Function{
		{Name: "Pencode", Signature: "PGRAPHICS|PIMAGE options:MAP? → STRING",
			Help: "Gives an image as a data: address in PNG, or with a `format` of 'jpeg' in JPEG of some `quality`. " +
				"For PNG, `tEXt`, `zTXt` and `iTXt` are lists of maps with a `keyword` and a `text`; the last may have `compressionFlag`, `languageTag` and `translatedKeyword`.",
			Example: white + "',' SPLIT 0 GET", Gives: `["data:image/png;base64"]`, Run: func(s *ws.Stack) {
				options := ws.Optional(s, ws.NewMap())
				s.Push(dataURI(s, imageOf(s, s.Pop()), options))
			}},
		{Name: "Pdecode", Scratch: 2, Signature: "STRING|BYTES → PIMAGE", Help: "Reads a PNG, a JPEG or a GIF, from bytes or a data: address.",
			Example: white + "Pdecode Ppixels", Gives: "[[-1,-1]]", Run: decode},
	}
}
