package frameworks

import (
	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
	"github.com/weftdb/weft/pkg/warpscript/lib/geo"
)

func latitude(p ws.Point) ws.Scalar {
	lat, _ := p.Position.LatLon()
	return ws.DoubleScalar(lat)
}

func longitude(p ws.Point) ws.Scalar {
	_, lon := p.Position.LatLon()
	return ws.DoubleScalar(lon)
}

func elevation(p ws.Point) ws.Scalar { return ws.LongScalar(p.Elevation) }

func placeMappers() []ws.Function {
	track := func(name, help, gives string, f agg.Func) mapperRow {
		return mapperRow{name: name, help: help, series: journey, window: "2 0 -1", gives: gives, roles: bucketizer | reducer, build: fixed(f)}
	}
	part := func(name, noun, gives string, of func(ws.Point) ws.Scalar) mapperRow {
		return mapperRow{
			name: name, help: "Gives the " + noun + " of each point that has one, without a place.", series: journey, gives: gives,
			build: fixed(onPoint(func(p ws.Point) ws.Point {
				if (name == "elev" && p.Elevation == ws.NoElevation) || (name != "elev" && p.Position == ws.NoPosition) {
					return ws.Point{}
				}
				return ws.NewPoint(p.Tick, of(p))
			})),
		}
	}
	fence := func(name, help, gives string, value func(v ws.Scalar, inside bool) ws.Scalar) mapperRow {
		return mapperRow{
			name: "geo." + name, parameters: "shape:GEOSHAPE", help: help + " Points without a position are dropped. A shape is made of cells, so its edge is only as fine as the precision that it was made with.", series: journey, gives: gives,
			args: "'POLYGON ((80 -9, 99 -9, 99 9, 80 9, 80 -9))' 0.001 false GEO.WKT",
			build: func(s *ws.Stack) agg.Func {
				shape := ws.Arg[*geo.Shape](s, "a shape (GEOSHAPE)")
				return onPosition(func(p ws.Point) ws.Point {
					p.Value = value(p.Value, shape.Contains(p.Position))
					return p
				})
			},
		}
	}
	where := func(wanted bool) func(ws.Scalar, bool) ws.Scalar {
		return func(v ws.Scalar, inside bool) ws.Scalar {
			if inside != wanted {
				return ws.Scalar{}
			}
			return v
		}
	}
	return mappersOf(
		fence("within", "Keeps the points that lie in a shape.", "1", where(true)),
		fence("outside", "Keeps the points that lie outside a shape.", "4,7", where(false)),
		fence("fence", "Says of each point whether it lies in a shape.", "false,true,false", func(_ ws.Scalar, inside bool) ws.Scalar { return ws.BoolScalar(inside) }),
		track("highest", "Gives the point of each window with the greatest elevation.", "1", agg.Highest),
		track("lowest", "Gives the point of each window with the least elevation.", "7", agg.Lowest),
		track("hdist", "Gives the metres covered on the ground in each window, along rhumb lines.", "15001200.0", agg.HDist),
		track("hspeed", "Gives the speed on the ground over each window, in metres a second.", "7500600.0", agg.HSpeed),
		track("vdist", "Gives the metres gone up and down in each window.", "12.0", agg.VDist),
		track("vspeed", "Gives the rise from the first point of each window to the last, in metres a second.", "-2.0", agg.VSpeed),
		track("truecourse", "Gives the bearing at which the great circle from the first point of each window to the last sets out, in degrees clockwise from north.", "45.0", agg.TrueCourse),
		part("lat", "latitude", "0.0,0.0,45.0", latitude), part("lon", "longitude", "0.0,90.0,90.0", longitude), part("elev", "elevation", "5000,9000,1000", elevation),
		mapperRow{
			name: "geo.clear", help: "Removes the position and the elevation of each point.", series: journey, show: "ELEVATIONS", gives: "NaN,NaN,NaN",
			build: fixed(onPoint(func(p ws.Point) ws.Point { return ws.NewPoint(p.Tick, p.Value) })),
		},
		mapperRow{
			name: "geo.approximate", parameters: "resolution:LONG", args: "2", series: journey, show: "LOCATIONS DROP", gives: "22.5,22.5,67.5", build: approximate,
			help: "Moves each point to the centre of its cell at an even resolution from 2 to 32, and drops those without a position.",
		},
	)
}

// onPosition returns a mapper of the first point of a window, if that has a position.
func onPosition(f func(p ws.Point) ws.Point) agg.Func {
	return func(w *agg.Window) ws.Point {
		if p := w.Placed(w.From, w.Tick, w.Value(w.From)); p.Position != ws.NoPosition {
			return f(p)
		}
		return ws.Point{}
	}
}

func approximate(s *ws.Stack) agg.Func {
	resolution := s.Truncated("a resolution")
	if resolution < 2 || resolution > 32 || resolution%2 != 0 {
		s.Expect("an even resolution from 2 to 32", resolution)
	}
	finer := gts.Position(1)<<(64-2*resolution) - 1
	return onPosition(func(p ws.Point) ws.Point {
		p.Position = p.Position&^finer | finer&^(finer>>2)
		return p
	})
}
