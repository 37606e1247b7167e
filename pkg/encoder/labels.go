package encoder

import "github.com/weftdb/weft/pkg/gts"

// AppendLabels appends an app, then keys and values, each behind its length.
func AppendLabels(dst []byte, app string, labels gts.Labels) []byte {
	dst = AppendField(dst, app)
	for _, l := range labels {
		dst = AppendField(AppendField(dst, l.Key), l.Value)
	}
	return dst
}

// ParseLabels is the inverse of AppendLabels. The results share the memory of text.
func ParseLabels(text string) (app string, labels gts.Labels, err error) {
	in := NewCursor([]byte(text))
	next := func() string {
		n := len(in.Field())
		return text[len(text)-in.Len()-n:][:n]
	}
	for app = next(); in.Len() > 0; {
		labels = append(labels, gts.Label{Key: next(), Value: next()})
	}
	return app, labels, in.Err()
}
