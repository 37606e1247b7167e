package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
)

// CreateToken has the server make a token, which may do nothing that the client's may not. It needs the admin scope.
func (c *Client) CreateToken(ctx context.Context, request NewTokenRequest) (NewToken, error) {
	var made NewToken
	err := c.JSON(ctx, "tokens", request, &made)
	return made, err
}

// Tokens visits those of the chosen tokens that a server has made or admitted. It needs the admin scope.
func (c *Client) Tokens(ctx context.Context, choice TokenChoice, visit func(ListedToken) error) error {
	params := url.Values{}
	for name, value := range map[string]string{"app": choice.App, "name": choice.Name, "madeBy": choice.MadeBy} {
		if value != "" {
			params.Set(name, value)
		}
	}
	for key, value := range choice.Labels {
		params.Add("label", key+"="+value)
	}
	return eachLine(ctx, c, "tokens?"+params.Encode(), visit)
}

// RevokeTokens ends the chosen tokens that have been issued so far, listed or not. It needs the admin scope.
func (c *Client) RevokeTokens(ctx context.Context, choice TokenChoice) (RevokedTokens, error) {
	var revoked RevokedTokens
	err := c.JSON(ctx, "tokens/revoke", choice, &revoked)
	return revoked, err
}

// eachLine gets an endpoint that answers with a JSON object on each line, and visits those.
func eachLine[T any](ctx context.Context, c *Client, endpoint string, visit func(T) error) error {
	body, err := c.Do(ctx, http.MethodGet, "/api/v0/"+endpoint, "", nil)
	if err != nil {
		return err
	}
	defer body.Close()
	lines := json.NewDecoder(body)
	for {
		var line T
		err := lines.Decode(&line)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(line); err != nil {
			return err
		}
	}
}
