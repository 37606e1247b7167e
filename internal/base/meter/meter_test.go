package meter

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestARateRisesAndFades(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m Meter
		var rates []float64
		for second := range 14 {
			if second < 8 {
				m.Add(4)
				m.Add(6)
			}
			rates = append(rates, m.Rate())
			time.Sleep(time.Second)
		}
		require.Equal(t, []float64{0, 2, 4, 6, 8, 10, 10, 10, 10, 8, 6, 4, 2, 0}, rates)
	})
}
