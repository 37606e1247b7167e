package outside

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/weftdb/weft/pkg/warpscript"
)

func remote() (all []warpscript.Function) {
	for _, name := range []string{"REXEC", "REXECZ"} {
		help := "Runs a script on a Weft or Warp 10 among the server's --rexec-hosts, and pushes the values that it leaves. Needs the capability rexec."
		if name == "REXECZ" {
			help = "REXEC, with the script sent compressed."
		}
		all = append(all, warpscript.Function{
			Name: name, Signature: "script:STRING|MACRO address:STRING → ANY…", Help: help,
			Example: "'1 2 +' 'https://other.example/api/v0/exec' " + name, Fails: "--rexec-hosts", Run: func(s *warpscript.Stack) { rexec(s, name == "REXECZ") },
		})
	}
	return all
}

// isAt reports whether an http or https address is at host:port, or at host on its scheme's usual port.
func isAt(u *url.URL, host string) bool {
	usual := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	if usual == "" {
		return false
	}
	listed := url.URL{Host: host}
	return strings.EqualFold(listed.Hostname(), u.Hostname()) && cmp.Or(listed.Port(), usual) == cmp.Or(u.Port(), usual)
}

func rexec(s *warpscript.Stack, compress bool) {
	address, script, c := s.Text("an address"), s.Pop(), sessionOf(s)
	u, err := url.Parse(address)
	isTarget := func(host string) bool { return isAt(u, host) }
	if err != nil || !slices.ContainsFunc(c.reach.Hosts, isTarget) {
		s.Expect("an http or https address at one of the server's --rexec-hosts", address)
	}
	requireCapability(s, RexecCapability, isTarget)
	text := s.ToText(script)
	if _, isMacro := script.(*warpscript.Macro); isMacro {
		text += " EVAL"
	}
	s.Alloc(len(text), 2)
	body, contentType := bytes.NewBufferString(text+"\nSNAPSHOT\n"), "text/plain; charset=UTF-8"
	if compress {
		packed := new(bytes.Buffer)
		w := gzip.NewWriter(packed)
		_, _ = body.WriteTo(w) // to memory
		s.Must(w.Close())
		body, contentType = packed, "application/gzip"
	}
	request, err := http.NewRequestWithContext(s.Context(), http.MethodPost, address, body)
	s.Must(err)
	request.Header.Set("Content-Type", contentType)
	response, err := c.reach.send(request)
	s.Must(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		s.Failf("failed on the other server: %s", cmp.Or(response.Header.Get("X-Warp10-Error-Message"), response.Status))
	}
	reply, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, int64(s.Room()/4)))
	s.Must(err)
	s.Alloc(len(reply), 2)
	var snapshot []string
	if json.Unmarshal(reply, &snapshot) != nil || len(snapshot) != 1 {
		s.Failf("got an answer that is not that of /api/v0/exec")
	}
	s.Eval(snapshot[0])
}
