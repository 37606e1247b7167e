package storage

import (
	"math"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// A key of KVSTORE is a series with the token's labels, whose class is keyPrefix and the key, escaped. Its value is the one point, at
// keyTime. So a later value replaces it, and no retention rule reaches it. The class is a companion's, whose values are always encrypted.
const (
	keyPrefix = gts.CompanionPrefix + gts.ReservedPrefix + "kv:"
	keyTime   = math.MaxInt64
)

// The sizes that KVSTORE takes, unless the token has the capability kvmaxk or kvmaxv.
const (
	maxKeyBytes        = 128
	maxKeyedValueBytes = 1024
)

func keysAndValues() []warpscript.Function {
	const store = "{ 'example.a' 'one' 'example.b' 'two' } $token KVSTORE\n"
	return []warpscript.Function{
		{Name: "KVSTORE", Scratch: 2, Signature: "pairs:MAP token:STRING →",
			Help: "Stores values under keys, all or none, for the token's app and labels. Keys are BYTES or ASCII, of up to 128 bytes, and values " +
				"BYTES or STRING, of up to 1,024. A value that is NULL or empty removes its key. The token needs the write scope.",
			Example: store + "{ 'example.a' NULL } $token KVSTORE\n{ 'token' $token 'keys' [ 'example.a' 'example.b' ] 'kformat' 'utf8' } KVLOAD KEYLIST",
			Gives:   `[["example.b"]]`, Run: storePairs},
		{Name: "KVLOAD", Scratch: 2, Signature: "parameters:MAP → MAP",
			Help: "Gives what KVSTORE holds for a token's app and labels, in the order of the keys. The map takes token, and either keys or start and " +
				"end, which is left out. A macro, if given, gets each key and value as BYTES and says whether to keep them. " +
				"kformat (opb64 unless given) and vformat (raw) are raw, utf8, iso88591, hex, b64 or opb64.",
			Example: store + "{ 'token' $token 'start' 'example.' 'end' 'example/' 'kformat' 'utf8' 'vformat' 'utf8' } KVLOAD",
			Gives:   `[{"example.a":"one","example.b":"two"}]`, Run: loadPairs},
	}
}

func classOfKey(key string) string { return keyPrefix + url.PathEscape(key) }

// keyOfClass is the inverse of classOfKey. It reports false for a class that no key has.
func keyOfClass(class string) (key string, ok bool) {
	key, err := url.PathUnescape(strings.TrimPrefix(class, keyPrefix))
	return key, err == nil && classOfKey(key) == class
}

// keyOf returns the bytes of a key.
func keyOf(s *warpscript.Stack, v any) string {
	if raw, ok := v.([]byte); ok {
		return string(raw)
	}
	text := warpscript.As[string](s, v, "a key (STRING or BYTES)")
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		s.Expect("a key of ASCII characters, or BYTES", text)
	}
	return text
}

// bytesOf returns the bytes of a value, which for NULL are none.
func bytesOf(s *warpscript.Stack, v any) []byte {
	if raw, ok := v.([]byte); ok || v == nil {
		return raw
	}
	return []byte(warpscript.As[string](s, v, "a value (STRING, BYTES or NULL)"))
}

// sizeLimit returns the value of a token's capability, or usual if it lacks that.
func sizeLimit(s *warpscript.Stack, grant warpscript.Grant, capability string, usual int) int {
	text, granted := grant.Capabilities[capability]
	if !granted {
		return usual
	}
	limit, err := strconv.Atoi(text)
	if err != nil {
		s.Expect("the token's capability "+capability+" to be a number of bytes", text)
	}
	return limit
}

func storePairs(s *warpscript.Stack) {
	token := s.Text("a token")
	pairs := s.Map("a map of keys to values")
	grant, err := storageOf(s).Inspect(s.Context(), token)
	s.Must(err)
	keyLimit := sizeLimit(s, grant, "kvmaxk", maxKeyBytes)
	valueLimit := sizeLimit(s, grant, "kvmaxv", maxKeyedValueBytes)

	var all []*warpscript.Encoder
	for _, pair := range pairs.Entries() {
		key, value := keyOf(s, pair.Key), bytesOf(s, pair.Value)
		if len(key) > keyLimit {
			s.Failf("expects keys of at most %d bytes, and '%s' has %d", keyLimit, gts.Excerpt(key), len(key))
		}
		if len(value) > valueLimit {
			s.Failf("expects values of at most %d bytes, and that of '%s' has %d", valueLimit, gts.Excerpt(key), len(value))
		}
		s.Alloc(1, 512+3*len(key)+len(value))
		e := &warpscript.Encoder{Metadata: warpscript.Metadata{Class: classOfKey(key)}}
		e.Points.Append(&gts.Point{Time: keyTime, Value: gts.Value{Kind: gts.KindBinary, Bytes: value}})
		all = append(all, e)
	}
	s.Must(storageOf(s).Update(s.Context(), token, all))
}
