package crypt

// The examples' keys.
const (
	ECKeys, SampleRing            = ecKeys, sampleRing
	SampleSigner, SampleRecipient = sampleSigner, sampleRecipient
)

// The choices between a library and our own code.
var (
	LibraryHasArgon2  = libraryHasArgon2
	LibraryHasRSAPair = libraryHasRSAPair
)
