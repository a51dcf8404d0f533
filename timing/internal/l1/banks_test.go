package l1

import "testing"

func TestNoStrideCrowdsOneBankOfTags(t *testing.T) {
	shapes, pieces := &Shapes{tagBanks: 4}, make([]piece, 32)
	for stride := range int64(5000) {
		for i := range pieces {
			pieces[i].line = int64(i) * (stride + 1)
		}
		// The H100 takes 8 cycles for consecutive lines, and 10 to 11 for scattered ones.
		if got := shapes.tagPasses(pieces); got < 8 || got > 11 || stride == 0 && got != 8 {
			t.Fatalf("lines %d apart take %d cycles", stride+1, got)
		}
	}
}
