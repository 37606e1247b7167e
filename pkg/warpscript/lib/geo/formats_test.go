package geo_test

import (
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func TestReadersTakeTheCommonDialects(t *testing.T) {
	const xy, z = "3ff00000000000004000000000000000", "4008000000000000"
	r := wstest.NewRunner(t, lib.Standard())
	for geometry, coordinates := range map[string]string{
		"'POINT (1 2 3)'":                                       "[1.0,2.0,3.0]",
		"'POINT Z (+1 2)'":                                      "[1.0,2.0]",
		"'LINESTRING (0 0 1, 1 1)'":                             "[[0.0,0.0,1.0],[1.0,1.0]]",
		"'LINEARRING (0 0, 1 0, 1 1, 0 0)'":                     "[[0.0,0.0],[1.0,0.0],[1.0,1.0],[0.0,0.0]]",
		"'0020000001000010e6" + xy + "' HEX->":                  "[1.0,2.0]",     // PostGIS's flag for an SRID
		"'0080000001" + xy + z + "' HEX->":                      "[1.0,2.0,3.0]", // and for a height
		`'{"type":"LineString","coordinates":[[0,0,1],[1,1]]}'`: "[[0.0,0.0,1.0],[1.0,1.0]]",
	} {
		r.Gives(geometry+" ->GEOJSON JSON-> 'coordinates' GET", "["+coordinates+"]")
	}
}

func TestReadersRefuseBadCountsAndCoordinates(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Fails("'0000000004ffffffff' HEX-> ->WKT", "ends too soon")
	r.Fails("'"+strings.Repeat("000000000700000001", 2000)+"' HEX-> ->WKT", "nests deeper")
	r.Fails(`'{"type":"Point","coordinates":[1,null]}' ->WKT`, "not those of a Point")
}
