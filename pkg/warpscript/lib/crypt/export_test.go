package crypt

// The examples' keys.
const (
	ECKeys, SampleRing            = ecKeys, sampleRing
	SampleSigner, SampleRecipient = sampleSigner, sampleRecipient
)
