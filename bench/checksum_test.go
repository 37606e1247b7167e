package bench

import (
	"math"
	"strconv"
	"strings"
)

// checksum sums up points in any order. It tells a long from a double, and every bit of either.
type checksum struct{ points, sum uint64 }

func (c *checksum) add(time int64, value string) {
	double, _ := strconv.ParseFloat(value, 64)
	mixed := math.Float64bits(double)*0x9e3779b97f4a7c15 + uint64(time)
	if strings.ContainsAny(value, ".eE") {
		mixed++
	}
	c.points, c.sum = c.points+1, c.sum+(mixed^mixed>>31)*(mixed|1)
}
