package linearroad

import "testing"

func TestCensusRoundsEachMeanUp(t *testing.T) {
	var c census
	for _, test := range []struct {
		samples    []sample
		cars, mean int64
	}{
		{[]sample{{7, 0, 10}, {0, 0, 40}, {7, 0, 10}, {7, 0, 11}}, 2, 25_166_667}, // (10.333334 + 40) / 2
		{[]sample{{7, 0, 0}}, 1, 0},
		{[]sample{{1, 0, 0}, {2, 0, 0}, {3, 0, 100}}, 3, 33_333_334},
	} {
		if cars, mean := c.take(test.samples); cars != test.cars || mean != test.mean {
			t.Errorf("%v gives %d cars at %d, want %d at %d", test.samples, cars, mean, test.cars, test.mean)
		}
	}
}
