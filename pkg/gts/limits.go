package gts

// The limits on input. Characters are Unicode code points, counted after percent-decoding.
const (
	MaxLineBytes      = 1 << 20
	MaxValueBytes     = 65536
	MaxClassChars     = 1024
	MaxLabelChars     = 2048 // keys, values and the app's name together
	MaxAttributeChars = 8192 // keys and values together
	MaxNesting        = 16   // of multivalues
	MaxMatchers       = 256  // conditions in one selector
)
