package api

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// FromThisMachine reports whether a request comes straight from a program on this machine, or from a page of this server.
// What a proxy passes on, and what a browser sends for another site, arrives on loopback too, and does not count.
func FromThisMachine(r *http.Request) bool {
	return fromLoopback(r) && namesLoopback(r.Host) && !isProxied(r) && !MayBeFromAnotherSite(r)
}

// MayBeFromAnotherSite reports whether a browser may have sent a request for a page that this server did not serve.
// Any page can make a browser do that, so such a request must get nothing for where it comes from.
func MayBeFromAnotherSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site == "cross-site" || site == "same-site" {
		return true
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		// A site can point its own name at this server, and its Origin then equals the Host.
		page, err := url.Parse(origin)
		return err != nil || page.Host != r.Host || !namesLoopback(r.Host)
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return false // a browser would have sent an Origin
	}
	// Without TLS, browsers send Sec-Fetch-Site only to the names of loopback. To any other, a page's GET has neither header.
	return !namesLoopback(r.Host) && mayBeFromBrowser(r)
}

// mayBeFromBrowser tells browsers from the likes of curl and Grafana. In some browsers a page can replace User-Agent,
// but in none Connection. Other clients send that too, so it counts only on loopback, where they can say localhost instead.
func mayBeFromBrowser(r *http.Request) bool {
	if strings.HasPrefix(r.UserAgent(), "Mozilla/") {
		return true
	}
	return fromLoopback(r) && strings.EqualFold(r.Header.Get("Connection"), "keep-alive")
}

func fromLoopback(r *http.Request) bool {
	from, err := netip.ParseAddrPort(r.RemoteAddr)
	return err == nil && from.Addr().IsLoopback()
}

// namesLoopback reports whether a Host header means this machine whatever DNS says.
func namesLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if strings.EqualFold(name, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback() && !address.Is4In6() // browsers do not take the mapped form for loopback
}

// isProxied reports whether a request has any of the marks that proxies leave.
func isProxied(r *http.Request) bool {
	for _, header := range []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip"} {
		if r.Header.Get(header) != "" {
			return true
		}
	}
	// Unless told otherwise, nginx adds none of those, and most of its versions pass requests on in HTTP/1.0.
	return !r.ProtoAtLeast(1, 1)
}
