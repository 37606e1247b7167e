package backup

import (
	"context"

	"github.com/weftdb/weft/proto"
)

// Annex is something that a deployment keeps in its table, beside series and control records, and that a backup carries.
type Annex interface {
	// Export hands write all of it, in parts that each fit a frame.
	Export(ctx context.Context, write func(*proto.Annex) error) error
	// Import adds what is its own of a part, and is safe to call again. identity is nil unless the backup is of another key ring.
	Import(ctx context.Context, part *proto.Annex, identity []byte) error
}
