package crypt_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript/lib"
	"github.com/weftdb/weft/pkg/warpscript/lib/crypt"
	"github.com/weftdb/weft/pkg/warpscript/lib/crypt/digest"
)

func TestArgon2IsTheSameWithAndWithoutTheLibrary(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for name, c := range map[string]struct {
		change  func(*digest.Argon2)
		library bool
	}{
		"id":                       {func(*digest.Argon2) {}, true},
		"i":                        {func(a *digest.Argon2) { a.Variant = digest.Argon2i }, true},
		"no salt":                  {func(a *digest.Argon2) { a.Salt = nil }, true},
		"too little memory":        {func(a *digest.Argon2) { a.Memory = 1 }, true},
		"memory in unequal lanes":  {func(a *digest.Argon2) { a.Memory = 101 }, true},
		"the shortest hash":        {func(a *digest.Argon2) { a.Size = 4 }, true},
		"a hash of several blocks": {func(a *digest.Argon2) { a.Size = 161 }, true},
		"255 lanes":                {func(a *digest.Argon2) { a.Lanes = 255 }, true},
		"256 lanes":                {func(a *digest.Argon2) { a.Lanes = 256 }, false},
		"d":                        {func(a *digest.Argon2) { a.Variant = digest.Argon2d }, false},
		"a secret":                 {func(a *digest.Argon2) { a.Secret = []byte{1} }, false},
		"additional data":          {func(a *digest.Argon2) { a.Associated = []byte{1} }, false},
	} {
		a := &digest.Argon2{Variant: digest.Argon2id, Passes: 2, Memory: 64, Lanes: 2, Size: 32, Salt: []byte("saltsalt")}
		c.change(a)
		require.Equal(t, c.library, crypt.LibraryHasArgon2(a), name)

		variant := []string{"d", "i", "id"}[a.Variant]
		numbers := fmt.Sprintf("'iterations' %d 'memory' %d 'parallelism' %d 'size' %d", a.Passes, a.Memory, a.Lanes, a.Size)
		data := fmt.Sprintf("'salt' '%x' HEX-> 'secret' '%x' HEX-> 'additional' '%x' HEX->", a.Salt, a.Secret, a.Associated)
		script := fmt.Sprintf("{ 'password' 'p' 'type' '%s' %s %s } ARGON2 ->HEX", variant, numbers, data)
		r.Gives(script, fmt.Sprintf(`["%x"]`, a.Sum([]byte("p"), func() {})))
	}
}

func TestLongArgon2IsKeptFromTheLibrary(t *testing.T) {
	of := func(passes, memory, size int) *digest.Argon2 {
		return &digest.Argon2{Variant: digest.Argon2id, Passes: passes, Memory: memory, Lanes: 4, Size: size}
	}
	require.True(t, crypt.LibraryHasArgon2(of(4, 64<<10, 32)))
	require.False(t, crypt.LibraryHasArgon2(of(5, 64<<10, 32)))
	require.False(t, crypt.LibraryHasArgon2(of(1<<31-1, 1<<31-1, 32)))
	require.False(t, crypt.LibraryHasArgon2(of(1, 32, 1<<20+1)))
}
