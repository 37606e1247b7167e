package gts

// The parsers' fast paths. Each reads the usual spelling from the start of text and returns how
// many bytes it took; whatever else a number may be is left to strconv.

// LeadingDigits reads up to 18 digits, which cannot overflow.
func LeadingDigits(text []byte) (v int64, n int) {
	for ; n < len(text) && n < 18 && text[n]-'0' <= 9; n++ {
		v = v*10 + int64(text[n]-'0')
	}
	return v, n
}

// LeadingNumber reads -12 as a long or -12.5 as a double. It takes nothing of a decimal with more than 15 digits:
// up to there the digits and the power of ten are exact as doubles, so one division rounds correctly.
func LeadingNumber(text []byte) (v Value, n int) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		n = 1
	}
	whole, digits := LeadingDigits(text[n:])
	if digits == 0 {
		return v, 0
	}
	n += digits
	if n == len(text) || text[n] != '.' {
		if negative {
			whole = -whole
		}
		return Long(whole), n
	}
	n++ // the point
	scale := int64(1)
	for ; n < len(text) && text[n]-'0' <= 9; n++ {
		whole = whole*10 + int64(text[n]-'0')
		scale *= 10
		digits++
	}
	if digits > 15 {
		return v, 0
	}
	if negative {
		scale = -scale // which keeps the sign of -0.0
	}
	return Double(float64(whole) / float64(scale)), n
}
