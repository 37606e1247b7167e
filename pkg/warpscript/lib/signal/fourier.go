package signal

import (
	"math"
	"math/bits"
	"math/cmplx"
	"strings"

	"gonum.org/v1/gonum/dsp/fourier"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
)

func fouriers() []ws.Function {
	return []ws.Function{
		{Name: "FFT", Scratch: 2, Signature: "GTS|LIST → LIST",
			Help:    "Gives [ real imaginary factor ], the Fourier transform of a bucketized series without gaps. A tick of the result times the factor is a frequency in hertz.",
			Example: bucketed("1 2 1 0") + "FFT 1 GET VALUES", Gives: "[[0.0,-2.0,0.0,2.0]]", Run: func(s *ws.Stack) {
				spectrum(s, func(c complex128) (float64, float64) { return real(c), imag(c) })
			}},
		{Name: "FFTAP", Scratch: 2, Signature: "GTS|LIST → LIST", Help: "Is FFT, but gives [ amplitude phase factor ].",
			Example: bucketed("1 2 1 0") + "FFTAP 0 GET VALUES", Gives: "[[4.0,2.0,0.0,2.0]]", Run: func(s *ws.Stack) { spectrum(s, cmplx.Polar) }},
		{Name: "IFFT", Signature: "real:GTS imaginary:GTS → GTS", Help: "Undoes FFT. The ticks of the result count from 0.",
			Example: of("4.0 0.0 0.0 0.0") + of("0.0 -2.0 0.0 2.0") + "IFFT VALUES", Gives: "[[1.0,2.0,1.0,0.0]]", Run: inverseFourier},
		{Name: "FFTWINDOW", Scratch: 1, Signature: "GTS|LIST window:STRING → GTS|LIST",
			Help: "Gives a nameless copy that is tapered by a window: blackman, blackman-harris, blackman-nuttall, flattop, hamming, hann, nuttall, parzen, rectangular, " +
				"sine, triangular or welch.",
			Example: of("2 2 2 2 2") + "'hann' FFTWINDOW VALUES", Gives: "[[0.0,1.0,2.0,1.0,0.0]]", Run: taper},
	}
}

// transform returns the discrete Fourier transform, in n log n steps whatever the length.
func transform(s *ws.Stack, xs []complex128) []complex128 {
	n, rest := len(xs), len(xs)
	for factor := 2; factor < 64; factor++ {
		for rest%factor == 0 {
			rest /= factor
		}
	}
	if s.Fit(96 * n); rest == 1 {
		return fourier.NewCmplxFFT(n).Coefficients(xs, xs)
	}
	// A large prime factor would cost its square, so Bluestein's identity makes it a convolution of a better length.
	size := 1 << bits.Len(uint(2*n))
	s.Fit(96 * size)
	fft, chirp, a, b := fourier.NewCmplxFFT(size), make([]complex128, n), make([]complex128, size), make([]complex128, size)
	for i, x := range xs {
		chirp[i] = cmplx.Rect(1, -math.Pi*float64(i*i%(2*n))/float64(n))
		a[i], b[i], b[(size-i)%size] = x*chirp[i], cmplx.Conj(chirp[i]), cmplx.Conj(chirp[i])
	}
	fft.Coefficients(a, a)
	s.Tick()
	for i, v := range fft.Coefficients(b, b) {
		a[i] *= v
	}
	s.Tick()
	for i, v := range fft.Sequence(a, a)[:n] {
		xs[i] = v * chirp[i] / complex(float64(size), 0)
	}
	return xs
}

func spectrum(s *ws.Stack, parts func(complex128) (float64, float64)) {
	s.EachSeries(func(g *ws.Series) any {
		series.MustBeBucketized(s, g)
		n, span := g.Len(), g.Buckets.Span
		xs := make([]complex128, n)
		for i, v := range samplesOf(s, g).values {
			if xs[i] = complex(v, 0); (g.Buckets.Last-g.Ticks[i])%span != 0 || (i > 0 && g.Ticks[i]-g.Ticks[i-1] != span) {
				s.Failf("expects a point at the end of each bucket, without gaps")
			}
		}
		first, second := make([]float64, n), make([]float64, n)
		for i, c := range transform(s, xs) {
			if i == 0 || 2*i == n { // these are real, and rounding must not turn their phase
				c = complex(real(c), 0)
			}
			first[i], second[i] = parts(c)
		}
		return ws.NewList(indexed(g, first), indexed(g, second), 1e6/(float64(n)*float64(span)))
	})
}

// indexed returns a series with the class and labels of another, and values at the ticks from 0.
func indexed(like *ws.Series, values []float64) *ws.Series {
	return seriesOf(ws.Metadata{Class: like.Class, Labels: like.Labels}, len(values), func(i int) (int64, float64) { return int64(i), values[i] })
}

func inverseFourier(s *ws.Stack) {
	im, re := s.Series("the imaginary parts"), s.Series("the real parts")
	MustHoldDoubles(s, re)
	if MustHoldDoubles(s, im); re.Len() != im.Len() {
		s.Failf("expects two series of one length, and got %d and %d points", re.Len(), im.Len())
	}
	re.Sort()
	im.Sort()
	xs, values := make([]complex128, re.Len()), make([]float64, re.Len())
	for i := range xs {
		xs[i] = complex(re.Float(i), -im.Float(i)) // the inverse is the conjugate of the transform of the conjugate
	}
	for i, c := range transform(s, xs) {
		values[i] = real(c) / float64(len(xs))
	}
	s.Push(indexed(re, values))
}

// windowOf returns a window of n points, as a function of u, which goes from -1 at the first to 1 at the last.
func windowOf(s *ws.Stack, name string) func(u, n float64) float64 {
	switch name {
	case "sine":
		return func(u, _ float64) float64 { return math.Cos(math.Pi * u / 2) }
	case "welch":
		return func(u, _ float64) float64 { return 1 - u*u }
	case "triangular":
		return func(u, n float64) float64 { return 1 - math.Abs(u)*(n-1)/n }
	case "parzen":
		return func(u, n float64) float64 {
			if u = math.Abs(u) * (n - 1) / n; u <= 0.5 {
				return 1 - 6*u*u*(1-u)
			}
			return 2 * (1 - u) * (1 - u) * (1 - u)
		}
	}
	cosines := map[string][]float64{
		"rectangular": {1}, "hann": {0.5, 0.5}, "hamming": {0.54, 0.46}, "blackman": {0.42, 0.5, 0.08}, "flattop": {1, 1.93, 1.29, 0.388, 0.028},
		"nuttall": {0.355768, 0.487396, 0.144232, 0.012604}, "blackman-nuttall": {0.3635819, 0.4891775, 0.1365995, 0.0106411},
		"blackman-harris": {0.35875, 0.48829, 0.14128, 0.01168},
	}[name]
	if cosines == nil {
		s.Expect("the name of a window, such as hann", name)
	}
	return func(u, _ float64) (sum float64) {
		for k, a := range cosines {
			sum += a * math.Cos(math.Pi*float64(k)*u)
		}
		return sum
	}
}

func taper(s *ws.Stack) {
	window := windowOf(s, strings.ToLower(s.Text("a window")))
	s.EachSeries(func(g *ws.Series) any {
		g.Sort()
		values, n := series.Numbers(s, g), float64(g.Len())
		for i := range values {
			values[i] *= window((2*float64(i)-(n-1))/max(1, n-1), n)
		}
		out := series.WithNumbers(g, values)
		out.Metadata = ws.Metadata{}
		return out
	})
}
