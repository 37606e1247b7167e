package compute

import "github.com/weftdb/weft/pkg/gts"

// Rate is the change per second from each point to the next, stamped with the later.
type Rate struct {
	// Counter says that a fall is a wrap past Max, or with DropFalls that it has no rate.
	Counter, DropFalls bool
	Max                int64
	// Reset, if positive, is the rate above which a wrap is taken for a restart, and gives 0.
	Reset int64
}

// appendTo adds the rates of a column to another.
func (r Rate) appendTo(rates, c *gts.Points) {
	for i := 1; i < c.Len(); i++ {
		change := Float(c, i) - Float(c, i-1)
		wrapped := float64(r.Max) - Float(c, i-1) + Float(c, i)
		// Longs are subtracted as such, since a counter may be past what a double holds exactly.
		if c.Shapes[i] == long && c.Shapes[i-1] == long {
			exact := int64(c.Values[i] - c.Values[i-1])
			change = float64(exact)
			wrapped = float64(r.Max + exact)
		}
		seconds := float64(c.Times[i]-c.Times[i-1]) / 1e6
		rate := change / seconds
		if r.Counter && change < 0 {
			if r.DropFalls {
				continue
			}
			rate = wrapped / seconds
			if r.Reset > 0 && rate > float64(r.Reset) {
				rate = 0
			}
		}
		AppendFloat(rates, c.Times[i], rate)
	}
}
