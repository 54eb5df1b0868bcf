package frauddetection

import "math"

// step scores a move to a state, given the row of chances of the state before.
// Each works through the row for every record, as the suites compared with do:
// a table made beforehand would skip the workload.
type step func(row []float64, to state) (miss, weight float64)

var steps = map[string]step{"missProbability": missProbability, "missRate": missRate, "entropyReduction": entropyReduction}

// missProbability is the chance of going to any other state. It adds 0 for the
// state itself, chosen among integers so that there is no branch to mispredict.
func missProbability(row []float64, to state) (miss, weight float64) {
	for j, p := range row {
		bits := math.Float64bits(p)
		if j == int(to) {
			bits = 0
		}
		miss += math.Float64frombits(bits)
	}
	return miss, 1
}

// missRate is 0 for the likeliest state, the earliest on a tie, and 1 for any other.
func missRate(row []float64, to state) (miss, weight float64) {
	likeliest := 0
	for j, p := range row {
		if p > row[likeliest] {
			likeliest = j
		}
	}
	if likeliest == int(to) {
		return 0, 1
	}
	return 1, 1
}

// entropyReduction sums −p ln p over the other states, and over all of them.
func entropyReduction(row []float64, to state) (miss, weight float64) {
	for j, p := range row {
		if p == 0 {
			continue
		}
		entropy := float64(-p * math.Log(p))
		if weight += entropy; j != int(to) {
			miss += entropy
		}
	}
	return miss, weight
}
