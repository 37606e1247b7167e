package warpscript

// Capability returns the value of a capability, which the script must have.
func (s *Stack) Capability(name string) string {
	value, ok := s.Capabilities[name]
	if !ok {
		s.Failf("needs the capability %s, which CAPADD takes from a token", name)
	}
	return value
}
