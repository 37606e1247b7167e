package client

import (
	"context"
	"errors"
	"net/url"
	"strconv"

	"github.com/weftdb/weft/internal/wire/contract"
)

// ErrTampered says that a part of the audit trail was altered or dropped.
var ErrTampered = errors.New("the audit trail was tampered with: see the lines whose action is " + contract.ActionTampered)

// Audit visits the app's accesses within some times, or with a selector those that may have touched its series. It needs the
// audit scope. If the trail was tampered with it visits a line that says where, goes on, and at the end returns ErrTampered.
func (c *Client) Audit(ctx context.Context, selector string, times Range, visit func(Access) error) error {
	params := url.Values{}
	if selector != "" {
		params.Set("selector", selector)
	}
	for name, bound := range map[string]*Time{"start": times.Start, "end": times.End} {
		if bound != nil {
			params.Set(name, strconv.FormatInt(int64(*bound), 10))
		}
	}
	var tampered error
	err := eachLine(ctx, c, "audit?"+params.Encode(), func(access Access) error {
		if access.Action == contract.ActionTampered {
			tampered = ErrTampered
		}
		return visit(access)
	})
	return errors.Join(err, tampered)
}
