//go:build !amd64 || purego

package element

func vectorSingles([]float32, uint64, floats) int { return 0 }

func vectorWords([]uint32, uint64, integers) int { return 0 }

func vectorHalves([]uint16, []float32, Type) int { return 0 }
