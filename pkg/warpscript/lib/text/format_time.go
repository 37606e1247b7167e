package text

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// formatTime is %t with that letter after it.
func formatTime(s *ws.Stack, field byte, milliseconds int64) string {
	t := time.UnixMilli(milliseconds).UTC()
	switch field {
	case 'k':
		return strconv.Itoa(t.Hour())
	case 'L':
		return fmt.Sprintf("%03d", t.Nanosecond()/1e6)
	case 'N':
		return fmt.Sprintf("%09d", t.Nanosecond())
	case 'C':
		return fmt.Sprintf("%02d", t.Year()/100)
	case 's':
		return strconv.FormatInt(milliseconds/1000, 10)
	case 'Q':
		return strconv.FormatInt(milliseconds, 10)
	}
	for entry := range strings.SplitSeq("H15|I03|l3|M04|S05|ppm|z-0700|ZMST|BJanuary|bJan|hJan|AMonday|aMon|Y2006|y06|j002|m01|d02|e2|"+
		"R15:04|T15:04:05|r03:04:05 PM|D01/02/06|F2006-01-02|cMon Jan 02 15:04:05 MST 2006", "|") {
		if entry[0] == field { // and the rest is Go's layout for it
			return t.Format(entry[1:])
		}
	}
	s.Failf("knows no conversion %%t%c", field)
	return ""
}
