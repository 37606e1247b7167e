// Package warpenc is the bytes of Warp 10's wrappers that need no data model: the flags of a point, the Thrift
// structure around the points, and their compression. docs/formats.md has the layout.
//
// Package gts builds multivalues on it, and package wrapper whole series. Nothing here is safe for concurrent use.
package warpenc

// A point's first byte: whether a second follows, how the time is told, the value's type, and its form.
const (
	HasPlace = 0x80

	TimeMask         = 0x60
	TimeFromPrevious = 0x00
	TimeIsBase       = 0x20
	TimeFromBase     = 0x40
	TimeWhole        = 0x60

	TypeMask   = 0x18
	TypeBool   = 0x00
	TypeLong   = 0x08
	TypeDouble = 0x10
	TypeText   = 0x18

	FormMask   = 0x07
	IsTrue     = 0x04
	IsFalse    = 0x02
	IsDeletion = 0x07
	IsIEEE     = 0x04
	IsBinary   = 0x02
)

// The form of an integer, which is in the low bits of the first byte for a long, and of the second for an elevation.
const (
	AsVarint = 0x04
	AsChange = 0x02
	AsBefore = 0x01 // for doubles and texts too
)

// The rest of the second byte.
const (
	HasPosition      = 0x40
	PositionAsChange = 0x20
	PositionAsBefore = 0x10
	HasElevation     = 0x08
)
