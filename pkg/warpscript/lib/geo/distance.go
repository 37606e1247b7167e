package geo

import (
	"math"

	"github.com/weftdb/weft/pkg/gts"
)

const (
	radiansPerDegree = math.Pi / 180
	// metresPerDegree makes a minute of arc one nautical mile.
	metresPerDegree = 60 * 1852
	earthRadius     = 6_371_000
)

// centralAngle returns the radians between two places that are given in degrees.
func centralAngle(lat1, lon1, lat2, lon2 float64) float64 {
	north, east := math.Sin((lat2-lat1)*radiansPerDegree/2), math.Sin((lon2-lon1)*radiansPerDegree/2)
	return 2 * math.Asin(min(1, math.Sqrt(north*north+math.Cos(lat1*radiansPerDegree)*math.Cos(lat2*radiansPerDegree)*east*east)))
}

// Orthodromic returns the metres between two positions along a great circle.
func Orthodromic(from, to gts.Position) float64 {
	lat1, lon1 := from.LatLon()
	lat2, lon2 := to.LatLon()
	return centralAngle(lat1, lon1, lat2, lon2) / radiansPerDegree * metresPerDegree
}

// Loxodromic returns the metres between two positions on a map that is true at their mean latitude.
func Loxodromic(from, to gts.Position) float64 {
	lat1, lon1 := from.LatLon()
	lat2, lon2 := to.LatLon()
	east := math.Abs(lon2 - lon1)
	return math.Hypot(lat2-lat1, min(east, 360-east)*math.Cos((lat1+lat2)/2*radiansPerDegree)) * metresPerDegree
}
