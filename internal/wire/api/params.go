package api

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// MaxFormBytes is the size of the largest form.
const MaxFormBytes = 1 << 20

// Params reads a request's parameters. It keeps the first error, for Err to return.
type Params struct {
	values url.Values
	asked  []string
	// repeatable is those of asked that may be given twice.
	repeatable []string
	now        int64
	err        error
}

// ParamsOf returns the parameters in the request's address and, if its body is a form, in that.
func ParamsOf(r *http.Request) *Params {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "application/x-www-form-urlencoded" {
		return AddressParamsOf(r)
	}
	var form []byte
	body, err := Body(r, MaxFormBytes)
	if err == nil {
		form, err = io.ReadAll(body)
	}
	p := parseParams(r.URL.RawQuery + "&" + string(form))
	if err != nil {
		p.err = err // a form that is cut short may also fail to parse
	}
	return p
}

// AddressParamsOf returns the parameters in the request's address, and leaves its body unread.
// Unlike url.URL.Query, it reports a parameter that it cannot read instead of dropping it.
func AddressParamsOf(r *http.Request) *Params { return parseParams(r.URL.RawQuery) }

func parseParams(query string) *Params {
	values, err := url.ParseQuery(strings.ReplaceAll(query, ";", "%3B"))
	p := &Params{values: values, now: time.Now().UnixMicro()}
	if err != nil {
		p.Fail("the parameters are not URL-encoded: %v", err)
	}
	return p
}

// Err returns the first error.
func (p *Params) Err() error { return p.err }

// Fail records a client's mistake.
func (p *Params) Fail(format string, args ...any) { p.keep(fault.Invalid.Errorf(format, args...)) }

func (p *Params) keep(err error) {
	if p.err == nil {
		p.err = err
	}
}

// Has reports whether the parameter was given.
func (p *Params) Has(name string) bool {
	p.asked = append(p.asked, name)
	return p.values.Has(name)
}

// String returns the parameter's first value, or "".
func (p *Params) String(name string) string {
	p.Has(name)
	return p.values.Get(name)
}

// Strings returns all the parameter's values.
func (p *Params) Strings(name string) []string {
	p.Has(name)
	return p.values[name]
}

// Repeated is Strings for a parameter that RefuseOthers lets come several times.
func (p *Params) Repeated(name string) []string {
	p.repeatable = append(p.repeatable, name)
	return p.Strings(name)
}

// Flag reports whether the parameter is present and not false.
func (p *Params) Flag(name string) bool {
	return p.Has(name) && !strings.EqualFold(p.String(name), "false")
}

// RefuseOthers makes an error of a parameter that was given twice or never asked for.
func (p *Params) RefuseOthers() {
	for name, values := range p.values {
		if !slices.Contains(p.asked, name) {
			p.err = fault.Invalid.Errorf("Unknown parameter '%s'.", gts.Excerpt(name)) // the likeliest cause of any other error
		} else if len(values) > 1 && !slices.Contains(p.repeatable, name) {
			p.Fail("Parameter '%s' is given more than once.", name)
		}
	}
}

func parsed[T any](p *Params, name string, absent T, parse func(string) (T, error)) T {
	if !p.Has(name) {
		return absent
	}
	v, err := parse(p.String(name))
	if number := new(strconv.NumError); errors.As(err, &number) {
		err = errors.New("want an integer of at most 64 bits")
	}
	if err != nil {
		p.Fail("Invalid parameter %s='%s': %v.", name, gts.Excerpt(p.String(name)), err)
		return absent
	}
	return v
}

// Int returns an integer parameter.
func (p *Params) Int(name string, absent int64) int64 {
	return parsed(p, name, absent, func(s string) (int64, error) { return strconv.ParseInt(s, 10, 64) })
}

// Float returns a decimal parameter.
func (p *Params) Float(name string, absent float64) float64 {
	return parsed(p, name, absent, func(s string) (float64, error) {
		if v, ok := gts.ParseDouble([]byte(s)); ok {
			return v, nil
		}
		return 0, errors.New("want a number")
	})
}

// Duration returns a length of time in microseconds.
func (p *Params) Duration(name string, absent int64) int64 {
	return parsed(p, name, absent, gts.ParseDuration)
}

// Time returns a timestamp, which may also be written now.
func (p *Params) Time(name string, absent int64) int64 {
	if p.String(name) == "now" {
		return p.now
	}
	return parsed(p, name, absent, gts.ParseTime)
}

// Selector parses one selector.
func (p *Params) Selector(text string) gts.Selector {
	if p.err != nil {
		return gts.Selector{}
	} else if text == "" {
		p.Fail("Missing 'selector' parameter.")
	}
	selector, err := gts.ParseSelector(text)
	p.keep(err)
	return selector
}
