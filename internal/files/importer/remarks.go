package importer

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/wire/sheet"
)

// leaveOut deals with a row that has no time or no series. follows says that no empty line is above it.
func (r *rows) leaveOut(row *row, follows bool, cause error) error {
	if row.broken != nil || !r.layout.isForPeople() {
		return r.bad(row.line, row.String(), cause)
	}
	switch {
	case isTotal(row.cells):
		r.totals++
	case r.isDecoration(row):
	case r.isOtherHeader(row.cells):
		return r.bad(row.line, "", askf("another table starts here, with other columns; save each as a file of its own"))
	case r.isRemark(row.cells, follows):
		r.remarks++
		r.inRemarks = true
	default:
		return r.bad(row.line, row.String(), cause)
	}
	return nil
}

// isTotal reports whether a row sums up those above it.
func isTotal(cells []string) bool {
	first := slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
	words := []string{"total", "totals", "grand total", "subtotal", "sum", "average", "mean"}
	return first >= 0 && slices.Contains(words, strings.TrimSuffix(Fold(cells[first]), ":")) && !slices.ContainsFunc(cells, sheet.IsDate)
}

// isDecoration reports whether a row is empty, a rule, a comment, a total, or the header or its notes again.
func (t *table) isDecoration(r *row) bool {
	if !t.layout.isForPeople() {
		return false
	}
	joined := strings.Join(r.cells, "")
	isAgain := func(cells []string) bool {
		return strings.EqualFold(strings.TrimLeft(joined, "# "), strings.TrimLeft(strings.Join(cells, ""), "# "))
	}
	switch {
	case strings.Trim(joined, "-=_*+|:` \x1a") == "", isAgain(t.layout.names):
		return true
	case slices.ContainsFunc(t.layout.notes, isAgain), slices.ContainsFunc(t.layout.details, isAgain):
		return true
	case joined[0] == '#':
		return !t.options.isData(r.cells[1:])
	default:
		return isTotal(r.cells) && !slices.ContainsFunc(r.cells, t.options.isStamp)
	}
}

// isOtherHeader reports whether a row names columns, among them the time or one of this table's.
func (t *table) isOtherHeader(cells []string) bool {
	if filled(cells) < 2 || t.options.isData(cells) {
		return false
	}
	return slices.ContainsFunc(cells, func(cell string) bool { return roleOfName(cell) == Time }) ||
		(t.date >= 0 && t.date < len(cells) && cells[t.date] != "" && Fold(cells[t.date]) == Fold(t.columns[t.date].header))
}

// isRemark reports whether a row is prose, which cannot be a row of data that is broken: one cell without a digit, or the
// legend that an empty line sets off.
func (r *rows) isRemark(cells []string, follows bool) bool {
	if r.options.isData(cells) || startsWithDigit(cells[0]) {
		return false
	}
	if filled(cells) == 1 && !hasDigit(strings.Join(cells, "")) {
		return true
	}
	return (!follows || r.inRemarks) && filled(cells) < max(3, len(r.columns))
}
