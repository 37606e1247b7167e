package gts

import (
	"bytes"
	"encoding/base64"
	"math"
	"strconv"
)

// AppendDouble appends v as Java's Double.toString writes it: 4.0, 1.0E7, NaN, -Infinity.
func AppendDouble(dst []byte, v float64) []byte {
	start := len(dst)
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return append(dst, "NaN"...)
	case math.IsInf(v, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(v, -1):
		return append(dst, "-Infinity"...)
	case size == 0 && math.Signbit(v):
		return append(dst, "-0.0"...)
	case size == 0 || (size >= 1e-3 && size < 1e7):
		if short, ok := appendShortDecimal(dst, v); ok {
			return short
		}
		return strconv.AppendFloat(dst, v, 'f', -1, 64) // which is no whole number
	}
	dst = strconv.AppendFloat(dst, v, 'E', -1, 64)
	if bytes.IndexByte(dst[start:], '.') < 0 {
		dst = strconv.AppendFloat(dst[:start], v, 'E', 1, 64) // the nearest two digits: 4.9E-324, not 5.0E-324
	}
	mark := start + bytes.IndexByte(dst[start:], 'E') + 1
	exponent, _ := strconv.Atoi(string(dst[mark:]))
	return strconv.AppendInt(dst[:mark], int64(exponent), 10)
}

// AppendText appends the value as the text formats write it.
func (v Value) AppendText(dst []byte) []byte {
	switch v.Kind {
	case KindLong:
		return AppendLong(dst, int64(v.Bits))
	case KindDouble:
		return AppendDouble(dst, math.Float64frombits(v.Bits))
	case KindBool:
		return append(dst, "FT"[v.Bits])
	case KindString:
		dst = append(dst, '\'')
		dst = AppendEscaped(dst, v.Bytes)
		return append(dst, '\'')
	case KindHistogram:
		return appendHistogramText(dst, v.Bytes)
	default:
		return base64.RawURLEncoding.AppendEncode(append(dst, "b64:"...), v.Bytes)
	}
}

// AppendText appends the latitude, sep and the longitude.
func (p Position) AppendText(dst []byte, sep byte) []byte {
	lat, lon := p.LatLon()
	dst = AppendDouble(dst, lat)
	dst = append(dst, sep)
	return AppendDouble(dst, lon)
}

// AppendLine appends the point as a line of the text format. With no series it is a continuation line.
func (p *Point) AppendLine(dst, series []byte) []byte {
	if series == nil {
		dst = append(dst, '=')
	}
	dst = append(AppendLong(dst, p.Time), '/')
	if p.HasPosition {
		dst = p.Position.AppendText(dst, ':')
	}
	dst = append(dst, '/')
	if p.HasElevation {
		dst = strconv.AppendInt(dst, p.Elevation, 10)
	}
	dst = append(dst, ' ')
	if series != nil {
		dst = append(append(dst, series...), ' ')
	}
	return append(p.Value.AppendText(dst), '\n')
}

// AppendTSV appends time, latitude, longitude, elevation and value, separated by tabs, as a line.
func (p *Point) AppendTSV(dst []byte) []byte {
	dst = append(AppendLong(dst, p.Time), '\t')
	if p.HasPosition {
		dst = p.Position.AppendText(dst, '\t')
	} else {
		dst = append(dst, '\t')
	}
	dst = append(dst, '\t')
	if p.HasElevation {
		dst = strconv.AppendInt(dst, p.Elevation, 10)
	}
	dst = append(dst, '\t')
	return append(p.Value.AppendText(dst), '\n')
}
