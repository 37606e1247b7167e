package crypt

// The examples' keys.
const (
	ECKeys, SampleRing            = ecKeys, sampleRing
	SampleSigner, SampleRecipient = sampleSigner, sampleRecipient
)

// LibraryHasArgon2 chooses between x/crypto and our own code.
var LibraryHasArgon2 = libraryHasArgon2
