package client

import (
	"context"
	"net/http"
	"net/url"
)

// AddHold puts a legal hold in force, on every server. Like the other calls for holds, it needs the hold scope.
func (c *Client) AddHold(ctx context.Context, request HoldRequest) (AddedHold, error) {
	var added AddedHold
	err := c.JSON(ctx, "holds", request, &added)
	return added, err
}

// Holds returns those in force, oldest first.
func (c *Client) Holds(ctx context.Context) ([]Hold, error) {
	var holds []Hold
	err := c.JSON(ctx, "holds", nil, &holds)
	return holds, err
}

// LiftHold ends a hold for good.
func (c *Client) LiftHold(ctx context.Context, id string) error {
	return c.Call(ctx, http.MethodDelete, "holds/"+url.PathEscape(id), nil, new(Hold))
}
