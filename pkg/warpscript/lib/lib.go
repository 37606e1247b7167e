// Package lib is WarpScript's standard functions. Each family is a package below it.
package lib

import (
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/arith"
	"github.com/weftdb/weft/pkg/warpscript/lib/codecs"
	"github.com/weftdb/weft/pkg/warpscript/lib/control"
	"github.com/weftdb/weft/pkg/warpscript/lib/crypt"
	"github.com/weftdb/weft/pkg/warpscript/lib/dates"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks"
	"github.com/weftdb/weft/pkg/warpscript/lib/geo"
	"github.com/weftdb/weft/pkg/warpscript/lib/graphics"
	"github.com/weftdb/weft/pkg/warpscript/lib/introspect"
	"github.com/weftdb/weft/pkg/warpscript/lib/lists"
	"github.com/weftdb/weft/pkg/warpscript/lib/matrix"
	"github.com/weftdb/weft/pkg/warpscript/lib/outside"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
	"github.com/weftdb/weft/pkg/warpscript/lib/signal"
	"github.com/weftdb/weft/pkg/warpscript/lib/stack"
	"github.com/weftdb/weft/pkg/warpscript/lib/stats"
	"github.com/weftdb/weft/pkg/warpscript/lib/storage"
	"github.com/weftdb/weft/pkg/warpscript/lib/text"
)

// Standard returns a library of every standard function.
func Standard() *warpscript.Library {
	return warpscript.NewLibrary(
		stack.Family(), control.Family(), arith.Family(), lists.Family(), text.Family(), dates.Family(), series.Family(), storage.Family(),
		frameworks.Family(), stats.Family(), signal.Family(), geo.Family(), matrix.Family(), codecs.Family(), crypt.Family(), graphics.Family(),
		introspect.Family(), outside.Family(),
	)
}
