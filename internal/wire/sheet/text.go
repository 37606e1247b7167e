// Package sheet reads and writes the cells of tables as people and spreadsheets spell them: numbers, times and text.
// It also holds the layout of an exported table, which /fetch and weft export write and weft import knows again.
//
// Some spellings mean two things, such as 1,234 and 03/04/2026. Numbers and Times each follow one column, learn from
// the cells that mean only one, and say at the end whether doubt is left. Neither is safe for concurrent use.
package sheet

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
)

// IsMissing reports whether a cell is a mark that stands for no value among numbers: a word such as unavailable, or only
// signs, as in ? and ---.
func IsMissing(cell string) bool {
	if IsNull(cell) || strings.Trim(cell, "-–—?*._/ ") == "" {
		return true
	}
	return len(cell) <= len("not available") && isOneOf(strings.ReplaceAll(strings.ToLower(cell), " ", ""),
		"unavailable notavailable unknown undefined missing nodata invalid #na #nv n.a n/d k.a. nat")
}

// IsNull reports whether a cell of an export stands for no value. An export guards text that is spelled so, which fixes the list.
func IsNull(cell string) bool {
	if len(cell) > 4 {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "<na>", "n.a.", "null", "none", "nil", "-", "--", "–", "—", `\n`:
		return true
	default:
		return false
	}
}

// ParseBool reads true and false, in any letter case.
func ParseBool(cell string) (value, ok bool) {
	value = strings.EqualFold(cell, "true")
	return value, value || strings.EqualFold(cell, "false")
}

// IsSwitch reports whether a cell is a word for one of two states, such as on.
func IsSwitch(cell string) bool {
	return len(cell) <= len("inactive") && isOneOf(strings.ToLower(cell), "on off yes no y n open closed ok fail failed up down active inactive")
}

func isFormula(text string) bool {
	text = strings.TrimLeft(text, "'")
	if text != "" && strings.IndexByte("\t\r\n", text[0]) >= 0 {
		return true
	}
	text = strings.TrimSpace(text)
	signs := []string{"=", "+", "-", "@", "＝", "＋", "－", "＠"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.HasPrefix(text, sign) })
}

// BytesPrefix starts a cell that holds bytes, in base64 for URLs without padding.
const BytesPrefix = "b64:"

func isMistakable(text string) bool {
	bare := strings.TrimSpace(strings.TrimLeft(text, "'"))
	_, isBool := ParseBool(bare)
	return isFormula(text) || isBool || IsNull(bare) || IsNumber(bare) || strings.HasPrefix(bare, BytesPrefix) ||
		strings.HasPrefix(bare, gts.HistogramPrefix+"count=")
}

// GuardName puts an apostrophe before text that a spreadsheet would run as a formula.
func GuardName(text string) string {
	if isFormula(text) {
		return "'" + text
	}
	return text
}

// GuardValue is GuardName, and also marks text that would be read as a number, a boolean, bytes, a histogram or no value.
func GuardValue(text string) string {
	if isMistakable(text) {
		return "'" + text
	}
	return text
}

// GuardLabel is GuardName, and also marks empty text, since an empty cell is no label at all.
func GuardLabel(text string) string {
	if strings.Trim(text, "'") == "" {
		return "'" + text
	}
	return GuardName(text)
}

// UnguardLabel is the inverse of GuardLabel.
func UnguardLabel(cell string) string {
	if strings.Trim(cell, "'") == "" {
		return strings.TrimPrefix(cell, "'")
	}
	return UnguardName(cell)
}

// UnguardName is the inverse of GuardName.
func UnguardName(cell string) string {
	if rest, ok := strings.CutPrefix(cell, "'"); ok && isFormula(rest) {
		return rest
	}
	return cell
}

// UnguardValue is the inverse of GuardValue.
func UnguardValue(cell string) string {
	if rest, ok := strings.CutPrefix(cell, "'"); ok && isMistakable(rest) {
		return rest
	}
	return cell
}
