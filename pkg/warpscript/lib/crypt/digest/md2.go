package digest

import (
	"bytes"
	"encoding/hex"
)

// md2Shuffle is the permutation of RFC 1319, which comes from the digits of π.
const md2Shuffle = "292e43c9a2d87c013d3654a1ecf0061362a705f3c0c7738c98932bd9bc4c82ca1e9b573cfdd4e01667426f188a17e512be4ec4d6da9ede49a0fbf58ebb2fee7a" +
	"a968799115b2073f94c210890b225f21807f5d9a5a903227353ecce7bff79703ff1930b348a5b5d1d75e922aac56aac64fb838d296a47db676fc6be29c7404f1" +
	"459d705964718720865bcf65e62da8021b6025adaeb0b9f61c46616934407e0f5547a323dd51af3ac35cf9cebac5ea262c530d6e85288409d3dfcdf441814d52" +
	"6adc37c86cc1abfa24e17b080cbdb14a7888958be363e86de9cbd5fe3b001d39f2efb70e6658d0e4a67772f8eb754b0a314450b48fed1f1adb998d339f118314"

// MD2 returns the hash of RFC 1319.
func MD2() Func {
	shuffle, _ := hex.DecodeString(md2Shuffle)
	return func(data []byte, tick func()) []byte {
		var state [48]byte
		var checksum [16]byte
		mix := func(block []byte) {
			for i, b := range block {
				state[16+i], state[32+i] = b, b^state[i]
			}
			var carry byte
			for round := range byte(18) {
				for i := range state {
					state[i] ^= shuffle[carry]
					carry = state[i]
				}
				carry += round
			}
		}
		pad := func(rest []byte) []byte {
			return append(rest, bytes.Repeat([]byte{byte(16 - len(rest))}, 16-len(rest))...)
		}
		blocks(data, 16, tick, pad, func(block []byte) {
			for i, b := range block {
				checksum[i] ^= shuffle[b^checksum[(i+15)%16]]
			}
			mix(block)
		})
		mix(checksum[:])
		return state[:16]
	}
}
