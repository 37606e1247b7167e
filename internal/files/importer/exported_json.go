package importer

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// exportedObject is a point as an export in JSON Lines has it.
type exportedObject struct {
	time, class, labels, attributes, latitude, longitude, elevation, kind, value, bits gjson.Result
}

// parseExported takes a line apart. It refuses one with a key that an export does not write.
func parseExported(text []byte) (o exportedObject, err error) {
	object, ok := parseObject(text)
	if !ok {
		return o, errNoObject
	}
	object.ForEach(func(key, value gjson.Result) bool {
		member := o.member(key.Str)
		if member == nil {
			err = fmt.Errorf("an export has no key %q", gts.Excerpt(key.Str))
			return false
		}
		*member = value
		return true
	})
	if err == nil && (o.time.Type != gjson.String || o.class.Type != gjson.String || !o.labels.IsObject() || !o.value.Exists()) {
		return o, errors.New("it lacks one of time, class, labels and value")
	}
	return o, err
}

func (o *exportedObject) member(key string) *gjson.Result {
	switch key {
	case "time":
		return &o.time
	case "class":
		return &o.class
	case "labels":
		return &o.labels
	case "attributes":
		return &o.attributes
	case "latitude":
		return &o.latitude
	case "longitude":
		return &o.longitude
	case "elevation":
		return &o.elevation
	case "type":
		return &o.kind
	case "value":
		return &o.value
	case "bits":
		return &o.bits
	default:
		return nil
	}
}

// isExportedJSON reports whether the first line is one that an export writes.
func isExportedJSON(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	_, err := parseExported(first)
	return err == nil || (len(first) == headBytes && bytes.HasPrefix(first, []byte(`{"time":"`)))
}

// readExportedJSON guesses nothing: each value has the type that it is written in.
func (p *pass) readExportedJSON() error {
	var names cache[*Series]
	var key []byte
	times := p.options.Times
	return p.eachLine(func(text []byte) error {
		o, err := parseExported(text)
		if err != nil {
			return err
		}
		point, err := o.point(&times)
		if err != nil {
			return err
		}
		key = append(append(append(key[:0], o.class.Raw...), o.labels.Raw...), o.attributes.Raw...)
		s := names.known[string(key)]
		if s == nil {
			s, err = p.newSeries(o.class.Str, pairsOf(o.labels), pairsOf(o.attributes))
			if err != nil {
				return err
			}
			names.put(key, s, s)
		}
		return p.add(s, &point)
	})
}

func pairsOf(object gjson.Result) gts.Labels {
	var pairs []gts.Label
	for key, value := range object.Map() {
		pairs = append(pairs, gts.Label{Key: key, Value: value.String()})
	}
	return gts.NewLabels(pairs...)
}

func (o *exportedObject) point(times *sheet.Times) (p gts.Point, err error) {
	p.Time, err = times.Parse(o.time.Str)
	if err != nil {
		return p, fmt.Errorf("its time %w", err)
	}
	if times.Doubt != "" {
		return p, times.Question()
	}
	p.Value, err = o.typedValue()
	if err = cmp.Or(err, checkValue(&p.Value)); err != nil {
		return p, fmt.Errorf("its value %w", err)
	}
	if o.latitude.Exists() || o.longitude.Exists() {
		if o.latitude.Type != gjson.Number || o.longitude.Type != gjson.Number {
			return p, errors.New("its latitude and longitude are not both numbers")
		}
		if err := setPosition(&p.Place, o.latitude.Num, o.longitude.Num); err != nil {
			return p, err
		}
	}
	if o.elevation.Exists() {
		if o.elevation.Type != gjson.Number || setElevation(&p.Place, gts.Double(o.elevation.Num), o.elevation.Raw, 1000) != nil {
			return p, errors.New("its elevation is not a number of metres")
		}
	}
	return p, nil
}

func (o *exportedObject) typedValue() (gts.Value, error) {
	numbers := sheet.Numbers{Mark: '.'}
	switch {
	case o.bits.Exists():
		bits, err := strconv.ParseUint(o.bits.Str, 16, 64)
		return gts.Double(math.Float64frombits(bits)), notA("double in hexadecimal", err)
	case o.kind.Str == "binary":
		data, err := base64.StdEncoding.DecodeString(o.value.Str)
		return gts.Binary(data), notA("string in base64", err)
	case o.kind.Str == "histogram":
		return gts.ParseHistogram([]byte(o.value.Str))
	case o.kind.Str == "double":
		v, err := numbers.Parse(o.value.String())
		return widened(v), err
	case o.kind.Exists():
		return gts.Value{}, fmt.Errorf("has the unknown type %s", gts.Excerpt(o.kind.Raw))
	case o.value.Type == gjson.Number:
		return numbers.Parse(o.value.Raw)
	case o.value.Type == gjson.String:
		return gts.String(o.value.Str), nil
	case o.value.IsBool():
		return gts.Bool(o.value.Bool()), nil
	default:
		return gts.Value{}, errors.New("is not a number, a boolean or a string")
	}
}
