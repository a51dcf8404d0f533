package sm

// fetch returns when the first of these basic blocks is in the instruction cache. The others, and the piece of code
// after each, are prefetched. Code is never evicted.
func (s *SM) fetch(t *tenant, blocks []int32, now int64) int64 {
	for _, block := range blocks {
		span := t.spans[block]
		for piece := span.first; piece <= span.last+1; piece++ {
			if t.code[piece] == 0 {
				t.code[piece] = now + int64(s.gpu.Fetch.MissLatency)
			}
		}
	}
	t.blockCode[blocks[0]] = t.code[t.spans[blocks[0]].first]
	return t.blockCode[blocks[0]]
}
