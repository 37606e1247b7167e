package introspect

import (
	"errors"
	"maps"
	"math"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func capabilities() []ws.Function {
	return []ws.Function{
		{Name: "CAPADD", Signature: "token:STRING →", Help: "Gives the script the capabilities of a token, except those that it has already.",
			Example: "$token CAPADD 'no such capability' CAPCHECK", Gives: "[false]", Run: addCapabilities},
		{Name: "AUTHENTICATE", Signature: "token:STRING →", Help: "Is CAPADD, which replaced it.",
			Example: "$token AUTHENTICATE 'no such capability' CAPCHECK", Gives: "[false]", Run: addCapabilities},
		{Name: "CAPCHECK", Signature: "name:STRING → BOOLEAN", Help: "Says whether the script has a capability.",
			Example: "'limits' CAPCHECK", Gives: "[false]", Run: func(s *ws.Stack) {
				_, has := s.Capabilities[s.Text("a name")]
				s.Push(has)
			}},
		{Name: "CAPGET", Signature: "name:STRING → STRING | names:LIST → MAP | NULL → MAP",
			Help:    "Gives the value of a capability or NULL, or a map of some, or with NULL or [] of all.",
			Example: "'limits' CAPGET", Gives: "[null]", Run: getCapabilities},
		{Name: "CAPDEL", Signature: "name:STRING → | names:LIST → | NULL →", Help: "Gives up a capability, or some, or with NULL all.",
			Example: "NULL CAPDEL NULL CAPGET", Gives: "[{}]", Run: func(s *ws.Stack) {
				for _, name := range namesOf(s, s.Pop()) {
					delete(s.Capabilities, name)
				}
			}},
		{Name: "TOKENINFO", Signature: "token:STRING → MAP",
			Help: "Gives a token's type, issuance, expiry, application and labels, and with the capability tokeninfo.attr its attributes; " +
				"or why it is refused, under ReadTokenDecodeError and WriteTokenDecodeError.",
			Example: "$token TOKENINFO 'expiry' GET NOW MSTU / >", Gives: "[true]", Run: describeToken},
	}
}

func inspect(s *ws.Stack) (ws.Grant, error) {
	token := s.Text("a token")
	if s.Env.Storage == nil {
		return ws.Grant{}, errors.New("there is no storage here to check a token")
	}
	return s.Env.Storage.Inspect(s.Context(), token)
}

func addCapabilities(s *ws.Stack) {
	grant, err := inspect(s)
	s.Must(err)
	for name, value := range grant.Capabilities {
		if _, has := s.Capabilities[name]; !has {
			s.Capabilities[name] = value
		}
	}
}

// namesOf returns a name, the names in a list, or for NULL those of all the script's capabilities.
func namesOf(s *ws.Stack, v any) (names []string) {
	list, ok := v.(*ws.List)
	if v == nil {
		return slices.Sorted(maps.Keys(s.Capabilities))
	} else if !ok {
		return []string{ws.As[string](s, v, "a name, a list of names or NULL")}
	}
	for _, item := range list.Items {
		if name, ok := item.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

func getCapabilities(s *ws.Stack) {
	wanted, found := s.Pop(), ws.NewMap()
	if list, ok := wanted.(*ws.List); ok && len(list.Items) == 0 {
		wanted = nil
	}
	for _, name := range namesOf(s, wanted) {
		if value, has := s.Capabilities[name]; has {
			found.Put(name, value)
		} else if len(s.Capabilities) > 0 {
			found.Put(name, nil)
		}
	}
	if name, one := wanted.(string); one {
		s.Push(found.Value(name))
	} else {
		s.Push(found)
	}
}

func describeToken(s *ws.Stack) {
	grant, err := inspect(s)
	if err != nil {
		s.Push(ws.NewMap("ReadTokenDecodeError", err.Error(), "WriteTokenDecodeError", err.Error()))
		return
	}
	info := ws.NewMap("type", "READ", "issuance", grant.Issued.UnixMilli(), "expiry", int64(math.MaxInt64), "application", grant.App)
	if !grant.Expires.IsZero() {
		info.Put("expiry", grant.Expires.UnixMilli())
	}
	if grant.Read {
		info.Put("apps", ws.NewList(grant.App))
	}
	if len(grant.Labels) > 0 {
		info.Put("labels", ws.MapOfLabels(grant.Labels))
	}
	if _, shown := s.Capabilities["tokeninfo.attr"]; shown && len(grant.Capabilities) > 0 {
		attributes := ws.NewMap()
		for _, name := range slices.Sorted(maps.Keys(grant.Capabilities)) {
			attributes.Put(".cap:"+name, grant.Capabilities[name])
		}
		info.Put("attributes", attributes)
	}
	if grant.Write || grant.Delete {
		info.Put("type", "WRITE")
		info.Put("limits", ws.NewMap())
	}
	s.Push(info)
}
