package crypt

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/crypto/argon2"

	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/codecs"
	"github.com/weftdb/weft/pkg/warpscript/lib/crypt/digest"
)

// x/crypto's Argon2 cannot be stopped at a script's time limit, so it is given only work that takes a fraction of a second.
const (
	// mostLibraryArgon2KiB bounds the memory times the iterations.
	mostLibraryArgon2KiB = 256 << 10
	// mostLibraryArgon2Bytes bounds the size of the hash.
	mostLibraryArgon2Bytes = 1 << 20
)

func argon2Hash(s *stack) {
	m := s.Map("a map of parameters")
	a := readArgon2(s, m)
	s.Push(warpscript.As[any](s, m.Value("password"), "a STRING or BYTES under 'password'"))
	s.Alloc(a.Blocks(), 1024)
	s.Alloc(a.Size, 1)
	password := codecs.Data(s)
	if !libraryHasArgon2(a) {
		s.Push(a.Sum(password, s.Tick))
		return
	}
	derive := argon2.IDKey
	if a.Variant == digest.Argon2i {
		derive = argon2.Key
	}
	s.Push(derive(password, a.Salt, uint32(a.Passes), uint32(a.Memory), uint8(a.Lanes), uint32(a.Size)))
}

// readArgon2 returns the parameters in a map, other than the password. It fails the function if one is out of range.
func readArgon2(s *stack, m *warpscript.Map) *digest.Argon2 {
	number := func(key string, least, absent int64) int {
		n := option(s, m, key, absent)
		if n < least || n > math.MaxInt32 {
			s.Failf("expects '%s' to be from %d to 2147483647, and got %d", key, least, n)
		}
		return int(n)
	}
	a := &digest.Argon2{
		Passes:     number("iterations", 1, 3),
		Memory:     number("memory", 1, 4096),
		Lanes:      number("parallelism", 1, 1),
		Size:       number("size", 4, 32),
		Salt:       option[[]byte](s, m, "salt", nil),
		Secret:     option[[]byte](s, m, "secret", nil),
		Associated: option[[]byte](s, m, "additional", nil),
	}
	variant := strings.ToLower(option(s, m, "type", "id"))
	a.Variant = slices.Index([]string{"d", "i", "id"}, variant)
	if a.Variant < 0 {
		s.Expect("the type i, d or id", m.Value("type"))
	}
	return a
}

// libraryHasArgon2 reports whether x/crypto can compute that hash, and soon enough.
func libraryHasArgon2(a *digest.Argon2) bool {
	switch {
	case a.Variant == digest.Argon2d: // it exports only i and id
		return false
	case len(a.Secret) > 0, len(a.Associated) > 0: // it takes neither
		return false
	case a.Lanes > math.MaxUint8: // it counts lanes in a byte
		return false
	case a.Size > mostLibraryArgon2Bytes:
		return false
	default:
		return a.Blocks() <= mostLibraryArgon2KiB/a.Passes
	}
}
