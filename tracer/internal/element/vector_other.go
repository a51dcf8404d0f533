//go:build !amd64

package element

func vectorSingles([]float32, uint64, floats) int { return 0 }

func vectorWords([]uint32, uint64, integers) int { return 0 }

func vectorHalves([]uint16, []float32) int { return 0 }
