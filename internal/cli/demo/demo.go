// Package demo makes up a small fleet of vans and the rooms of their depot, to try Weft on.
//
// What a device sends depends only on the time, so writing a period twice changes nothing.
package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// Selector matches every series of the demo.
const Selector = `~demo\..*{}`

// AppendLines appends what that many vans, and the depot, send at one moment.
func AppendLines(dst []byte, vans int, at time.Time) []byte {
	for n := 1; n <= vans; n++ {
		dst = appendVan(dst, n, at)
	}
	hour := float64(at.Unix()) / 3600
	for n, room := range []string{"office", "workshop", "cold-store"} {
		noise := rand.New(rand.NewPCG(uint64(at.Unix()), uint64(n)))
		celsius := []float64{21, 16, 4}[n] + []float64{1.5, 4, 0.4}[n]*math.Sin((hour-9)*math.Pi/12) + 0.08*noise.NormFloat64()
		if room == "cold-store" && noise.IntN(1500) == 0 { // a spike, which a chart of any length must show
			celsius += 9
		}
		dst = fmt.Appendf(dst, "%d// demo.temperature{room=%s}{unit=celsius} %.2f\n", at.UnixMicro(), room, celsius)
	}
	return dst
}

// A van drives a round, then stands at the depot.
const (
	shiftSeconds = 3 * 3600
	drivingShare = 0.75
	depotLat     = 48.39
	depotLon     = -4.49
)

// route returns where van n is after that share of its round, in kilometres east and north of the depot.
func route(n int, share float64) (east, north float64) {
	turn, heading := 2*math.Pi*share, 2.4*float64(n)
	radius := 7 + float64(n%4)*1.5
	wiggle := 0.6 * math.Sin(float64(5+n%3)*turn)
	x, y := radius*(1-math.Cos(turn))+wiggle, 0.6*radius*math.Sin(turn)+0.3*math.Sin(11*turn)
	return x*math.Cos(heading) - y*math.Sin(heading), x*math.Sin(heading) + y*math.Cos(heading)
}

func appendVan(dst []byte, n int, at time.Time) []byte {
	noise := rand.New(rand.NewPCG(uint64(at.Unix()), uint64(n)<<8))
	phase := math.Mod(float64(at.Unix())/shiftSeconds+0.37*float64(n), 1)
	share, driving := min(phase/drivingShare, 1), phase < drivingShare
	east, north := route(n, share)
	speed, battery, state := 0.0, 35+60*(phase-drivingShare)/(1-drivingShare), "charging"
	if driving {
		nextEast, nextNorth := route(n, share+1/(drivingShare*shiftSeconds))
		speed, battery, state = max(0, 3600*math.Hypot(nextEast-east, nextNorth-north)+noise.NormFloat64()), 95-60*share, "delivering"
		if share > 0.7 {
			state = "returning"
		}
	}
	const degree = 111.2 // kilometres
	lat, lon := depotLat+north/degree, depotLon+east/degree/math.Cos(depotLat*math.Pi/180)
	labels, t := fmt.Sprintf("{driver=d%03d,van=v%d}", 100+n, n), at.UnixMicro()
	dst = fmt.Appendf(dst, "%d/%.5f:%.5f/ demo.speed%s{unit=km%%2Fh} %.1f\n", t, lat, lon, labels, speed)
	dst = fmt.Appendf(dst, "%d// demo.battery%s{unit=percent} %.0f\n", t, labels, battery)
	dst = fmt.Appendf(dst, "%d// demo.state%s '%s'\n", t, labels, state)
	return fmt.Appendf(dst, "%d// demo.moving%s %t\n", t, labels, driving)
}
