// Package huffman chooses the lengths of a prefix code's words.
package huffman

import (
	"cmp"
	"slices"
)

// Lengths returns a length of at most limit for each symbol, or 0 for one without a count. At least two have one.
func Lengths(counts []int, limit int) []int {
	// Raising the rarest symbols' counts flattens the tree until it fits.
	for floor := 1; ; floor *= 2 {
		if lengths := treeDepths(counts, floor); slices.Max(lengths) <= limit {
			return lengths
		}
	}
}

func treeDepths(counts []int, floor int) []int {
	type tree struct {
		weight  int
		symbols []int
	}
	var forest []tree
	for symbol, count := range counts {
		if count > 0 {
			forest = append(forest, tree{max(count, floor), []int{symbol}})
		}
	}
	slices.SortStableFunc(forest, func(a, b tree) int { return cmp.Compare(a.weight, b.weight) })
	depths := make([]int, len(counts))
	for len(forest) > 1 {
		joined := tree{forest[0].weight + forest[1].weight, append(forest[0].symbols, forest[1].symbols...)}
		for _, symbol := range joined.symbols {
			depths[symbol]++
		}
		forest = forest[2:]
		place, _ := slices.BinarySearchFunc(forest, joined.weight+1, func(t tree, weight int) int { return cmp.Compare(t.weight, weight) })
		forest = slices.Insert(forest, place, joined)
	}
	return depths
}
