package signal

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Polynomials fits polynomials by weighted least squares. The zero value is ready, and keeps its memory from fit to fit.
//
// It projects the data on polynomials that are orthogonal over the abscissas (Forsythe, 1957), which needs no system of
// equations and stays accurate at high degrees.
type Polynomials struct {
	// These hold two successive polynomials of the basis, as values at the abscissas and as coefficients.
	values, valuesBefore, basis, basisBefore []float64
	sum                                      []float64
}

func zeroed(buffer []float64, n int) []float64 { return append(buffer[:0], make([]float64, n)...) }

// Fit returns the coefficients, the constant first, which are valid until the next fit. The abscissas should lie within
// about -1 and 1, and more than degree of them must be distinct and have weight.
func (p *Polynomials) Fit(s *ws.Stack, xs, ys, weights []float64, degree int) []float64 {
	p.values, p.valuesBefore = zeroed(p.values, len(xs)), zeroed(p.valuesBefore, len(xs))
	p.basis, p.basisBefore, p.sum = zeroed(p.basis, degree+1), zeroed(p.basisBefore, degree+1), zeroed(p.sum, degree+1)
	for i := range p.values {
		p.values[i] = 1
	}
	p.basis[0] = 1
	for k, normBefore := 0, 1.0; ; k++ {
		s.Tick()
		var norm, moment, projection float64
		for i, v := range p.values {
			weighted := weights[i] * v
			norm, moment, projection = norm+weighted*v, moment+weighted*v*xs[i], projection+weighted*ys[i]
		}
		for j, c := range p.basis {
			p.sum[j] += c * projection / norm
		}
		if k == degree {
			return p.sum
		}
		centre, ratio := moment/norm, norm/normBefore
		for i, v := range p.values {
			p.values[i], p.valuesBefore[i] = (xs[i]-centre)*v-ratio*p.valuesBefore[i], v
		}
		for j, c := range slices.Backward(p.basis) {
			if p.basis[j], p.basisBefore[j] = -centre*c-ratio*p.basisBefore[j], c; j > 0 {
				p.basis[j] += p.basis[j-1]
			}
		}
		normBefore = norm
	}
}
