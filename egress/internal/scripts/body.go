package scripts

import (
	"io"
	"net/http"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
)

// heldText is a script's text, which counts against a budget from its first byte until it is released.
type heldText struct {
	budget *semaphore.Weighted
	text   strings.Builder
}

func (h *heldText) read(r *http.Request, limit int64) error {
	body, err := api.Body(r, limit)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(h, body, make([]byte, 8<<10))
	return err
}

func (h *heldText) Write(b []byte) (int, error) {
	if !h.budget.TryAcquire(int64(len(b))) {
		return 0, fault.Unavailable.Errorf("too many long scripts are waiting; try again shortly")
	}
	return h.text.Write(b)
}

func (h *heldText) release() { h.budget.Release(int64(h.text.Len())) }
