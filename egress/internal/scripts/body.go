package scripts

import (
	"context"
	"io"
	"net/http"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/wire/api"
)

// shortText is the length up to which a script's text is not counted, so that nothing can keep a short script out.
const shortText = 32 << 10

// heldText is a script's text, which is counted from its first byte until it is released. Its token may be anywhere in it,
// so until it has all arrived it counts against a budget that all such texts share, and from then on against its app.
type heldText struct {
	pool   *memory.Pool
	unread *semaphore.Weighted

	text strings.Builder
	// acquired is what it has of unread.
	acquired int64
	lease    *memory.Lease
}

func tooManyTexts() error {
	return fault.Unavailable.Errorf("too many long scripts are waiting; try again shortly")
}

// read must be followed by release, even if it fails.
func (h *heldText) read(r *http.Request, limit int64) error {
	h.lease = h.pool.Lease(r.Context(), unreadApp)
	body, err := api.Body(r, limit)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(h, body, make([]byte, 8<<10))
	return err
}

func (h *heldText) Write(b []byte) (int, error) {
	n, _ := h.text.Write(b) // which cannot fail
	if h.text.Len() <= shortText {
		return n, nil
	}
	if !h.unread.TryAcquire(int64(n)) {
		return 0, tooManyTexts()
	}
	h.acquired += int64(n)
	if !h.lease.TryGrow(int64(h.text.Cap()) - h.lease.Bytes()) {
		return 0, tooManyTexts()
	}
	return n, nil
}

// chargeTo has a text that has been read count against an app. It returns the context for the rest of the request.
func (h *heldText) chargeTo(ctx context.Context, app string) (context.Context, error) {
	bytes := h.lease.Bytes()
	h.release()
	h.lease = h.pool.Lease(ctx, app)
	if !h.lease.TryGrow(bytes) {
		return nil, tooManyTexts()
	}
	return h.lease.Attach(ctx), nil
}

func (h *heldText) release() {
	h.unread.Release(h.acquired)
	h.acquired = 0
	h.lease.Release()
}
