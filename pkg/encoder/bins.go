package encoder

import (
	"math"
	"math/bits"
)

// Entropy coding sorts residuals into bins. Which bin one is in takes fewer bits the more common that is, and where in the bin
// takes plain bits. The bins are the leaves of two trees, one for each sign, that halve a range of magnitudes for as long as that
// saves more than the new bin costs. The magnitude of a negative residual is its complement.
const (
	// The writer counts magnitudes by class: those that have the same length and the same leading classBits bits.
	classBits = 4
	classes   = (65 - classBits) << (classBits - 1)

	// treeHeightBits is the size of the field that says how many bits the magnitudes of a tree have.
	treeHeightBits = 6
)

// bin is the 2^width residuals from lowest on.
type bin struct {
	lowest int64
	width  uint
	// weight is its share of the coder's states. While bins are chosen, it is the number of its residuals.
	weight int
}

// node is the 2^width magnitudes from first on, of one sign.
type node struct {
	// negative is 0 or 1.
	negative int
	first    uint64
	width    uint
}

func (n node) last() uint64 { return n.first + 1<<n.width - 1 }

func (n node) halves() (low, high node) {
	return node{n.negative, n.first, n.width - 1}, node{n.negative, n.first + 1<<(n.width-1), n.width - 1}
}

func (n node) bin(weight int) bin {
	if n.negative == 1 {
		return bin{lowest: ^int64(n.last()), width: n.width, weight: weight}
	}
	return bin{lowest: int64(n.first), width: n.width, weight: weight}
}

func classOf(magnitude uint64) int {
	shift := uint(bits.Len64(magnitude >> classBits))
	return int(shift<<(classBits-1)) + int(magnitude>>(shift&63))
}

// signedClassOf returns twice the class of a residual's magnitude, plus 1 if it is negative.
func signedClassOf(residual int64) int {
	return 2*classOf(uint64(residual^residual>>63)) + int(uint64(residual)>>63)
}

// binner chooses the bins of a column.
type binner struct {
	// leaves holds those of both trees in order, the empty ones too.
	leaves  []leaf
	heights [2]uint
	// upTo counts, by signed class, the residuals of that sign that are in that class or a lower one.
	upTo [2 * classes]int32
	// binOf gives, by signed class, an index into the bins.
	binOf [2 * classes]uint16

	// totalBits is the logarithm of the number of residuals, and binCost about how many bits a bin adds to the trees.
	totalBits, binCost float64
}

type leaf struct {
	node
	count int
}

// choose appends the bins for some residuals, which lie from least to greatest around 0. It returns about how many bits
// the residuals and the trees will take.
func (b *binner) choose(bins []bin, residuals []int64, least, greatest int64) ([]bin, float64) {
	b.heights = [2]uint{uint(bits.Len64(uint64(max(greatest, 0)))), uint(bits.Len64(uint64(max(^least, 0))))}
	upTo := b.upTo[:2*classOf(1<<max(b.heights[0], b.heights[1])-1)+2]
	clear(upTo)
	for _, r := range residuals {
		upTo[signedClassOf(r)]++
	}
	for i := 2; i < len(upTo); i++ {
		upTo[i] += upTo[i-2]
	}

	b.totalBits = log2(len(residuals))
	b.binCost = 2 + b.totalBits
	b.leaves = b.leaves[:0]
	size := b.grow(node{negative: 0, width: b.heights[0]}) + b.grow(node{negative: 1, width: b.heights[1]})
	for _, l := range b.leaves {
		if l.count == 0 {
			continue
		}
		for class := classOf(l.first); class <= classOf(l.last()); class++ {
			b.binOf[2*class+l.negative] = uint16(len(bins))
		}
		bins = append(bins, l.bin(l.count))
	}
	return bins, size + 2*treeHeightBits
}

// grow appends the leaves of the best tree beneath a node, and returns the bits that it and its residuals take.
func (b *binner) grow(n node) float64 {
	firstClass, lastClass := classOf(n.first), classOf(n.last())
	count := int(b.upTo[2*lastClass+n.negative])
	if firstClass > 0 {
		count -= int(b.upTo[2*(firstClass-1)+n.negative])
	}
	whole := 2.0
	if count > 0 {
		whole = b.binCost + float64(count)*(b.totalBits-log2(count)+float64(n.width))
	}
	if count > 0 && firstClass < lastClass {
		before := len(b.leaves)
		low, high := n.halves()
		if halved := 1 + b.grow(low) + b.grow(high); halved < whole {
			return halved
		}
		b.leaves = b.leaves[:before]
	}
	b.leaves = append(b.leaves, leaf{node: n, count: count})
	return whole
}

// log2 is within 0.0002 of math.Log2, and several times as fast.
func log2(n int) float64 {
	raw := math.Float64bits(float64(n))
	x := float64(raw&(1<<52-1)) / (1 << 52)
	return float64(int(raw>>52)-1023) + x*(1.4380676+x*(-0.6746666+x*(0.3179700-x*0.0813710)))
}

// writeTrees writes the trees that choose has made, with the weights that their bins have by now.
func (b *binner) writeTrees(w *bitWriter, bins []bin) {
	leaves := b.leaves
	var write func(width uint)
	write = func(width uint) {
		if leaves[0].width < width {
			w.write(1, 1)
			write(width - 1)
			write(width - 1)
			return
		}
		w.write(0, min(width, 1))
		weight := 0
		if leaves[0].count > 0 {
			weight = bins[0].weight
			bins = bins[1:]
		}
		w.writeGamma(uint64(weight) + 1)
		leaves = leaves[1:]
	}
	for _, height := range b.heights {
		w.write(uint64(height), treeHeightBits)
		write(height)
	}
}

// readTrees appends the bins that writeTrees wrote, and reports whether they could be read.
func readTrees(r *bitReader, bins []bin) (_ []bin, ok bool) {
	for negative := range 2 {
		bins, ok = readTree(r, bins, node{negative: negative, width: uint(r.read(treeHeightBits))})
		if !ok {
			break
		}
	}
	return bins, ok
}

func readTree(r *bitReader, bins []bin, n node) (_ []bin, ok bool) {
	if n.width > 0 && r.read(1) == 1 {
		low, high := n.halves()
		if bins, ok = readTree(r, bins, low); !ok {
			return bins, false
		}
		return readTree(r, bins, high)
	}
	weight := int(r.readGamma()) - 1
	if weight > 0 {
		bins = append(bins, n.bin(weight))
	}
	return bins, weight >= 0 && len(bins) <= mostStates
}
