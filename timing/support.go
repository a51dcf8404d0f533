package timing

import (
	"fmt"

	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/lower"
	"github.com/warpsim/warpsim/timing/internal/sm"
	"github.com/warpsim/warpsim/tracefmt"
)

// supports says what a kernel uses that the GPU lacks, if anything. Of several, it names the newest.
func supports(g *config.GPU, k *tracefmt.Kernel, program *lower.Program) error {
	place := func(source int32) string { return fmt.Sprintf("%s:%d", k.File, k.Instructions[source].Line) }
	newest := lower.Need{Architecture: g.Architecture()}
	for _, need := range program.Needs {
		if need.Architecture > newest.Architecture || need.Architecture > g.Architecture() && need.Feature == "wgmma" {
			newest = need
		}
	}
	if newest.Feature != "" {
		return fmt.Errorf("%s: %s needs sm_%d, and the GPU is sm_%d",
			place(newest.Source), newest.Feature, newest.Architecture, g.Architecture())
	}
	for _, region := range program.Regions {
		for _, in := range region.Code {
			if in.Kind != lower.Multiply && in.Kind != lower.GroupMultiply {
				continue
			}
			if rate, key := sm.TensorRate(g, program.Products[in.Detail]); rate == 0 {
				return fmt.Errorf("%s: the GPU has no tensor cores for this %s: %s is 0",
					place(in.Source), k.Instructions[in.Source].Op, key)
			}
		}
	}
	return nil
}
