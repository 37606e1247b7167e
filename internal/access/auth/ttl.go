package auth

import (
	"time"

	"github.com/prometheus/common/model"

	"github.com/weftdb/weft/internal/base/fault"
)

// ParseTTL reads a time to live such as 90d, 1y or 1h30m. Empty and never give 0.
func ParseTTL(text string) (time.Duration, error) {
	if text == "" || text == "never" {
		return 0, nil
	}
	ttl, err := model.ParseDuration(text)
	if err != nil || ttl == 0 {
		return 0, fault.Invalid.Errorf("the time to live is %.40q; want a length such as 90d, 12h or 1y, or never", text)
	}
	return time.Duration(ttl), nil
}
