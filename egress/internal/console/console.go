// Package console serves the web console from the binary. Its source is in web/, and make console builds static/ from that.
package console

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"sync"

	"github.com/weftdb/weft/internal/wire/api"
)

//go:embed static
var static embed.FS

// policy lets the page load and call nothing but this server, and run nothing but its own script.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Mount adds the console's files. They need no token, and hold nothing of the deployment.
func Mount(mux *api.Mux) {
	mux.Route("console", file("index.html", "text/html; charset=utf-8"), "GET /{$}")
	route := func(name, contentType string) {
		mux.Route("console-file", file(name, contentType), "GET /console/"+name)
	}
	route("console.js", "text/javascript; charset=utf-8")
	route("console.css", "text/css; charset=utf-8")
	route("icon.svg", "image/svg+xml")
	route("licenses.txt", api.Text)
}

type taggedFile struct {
	content []byte
	tag     string
}

// file reads and hashes a file once, when it is first asked for.
func file(name, contentType string) api.Handler {
	load := sync.OnceValues(func() (taggedFile, error) {
		content, err := static.ReadFile("static/" + name)
		return taggedFile{content: content, tag: fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(content))}, err
	})
	return func(reply *api.Reply, r *http.Request) error {
		f, err := load()
		if err != nil {
			return err
		}
		header := reply.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", f.tag)
		reply.Start(r, contentType)
		if r.Header.Get("If-None-Match") == f.tag {
			reply.Status = http.StatusNotModified
			return nil
		}
		_, err = reply.Write(f.content)
		return err
	}
}
