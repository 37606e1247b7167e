package kernel

// CompensatedSum adds up values, and beside them what each addition loses to rounding, which Knuth's TwoSum finds without a branch.
// The two together are nearly the exact sum. lost is NaN if a value or a sum on the way is not finite.
func CompensatedSum(values []float64) (sum, lost float64) {
	for _, v := range values {
		next := sum + v
		added := next - sum
		lost += (sum - (next - added)) + (v - added)
		sum = next
	}
	return sum, lost
}
