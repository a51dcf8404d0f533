package config

import (
	"fmt"

	"github.com/warpsim/warpsim/timing/internal/policy"
)

// maxSMCaches bounds the caches of all SMs together, whose tags take a sixteenth of that on the host.
const maxSMCaches = 8 << 30

// Validate reports the first value that is out of range or contradicts another.
func (g *GPU) Validate() error {
	for _, f := range fields() {
		if err := f.check(f.in(g)); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	size := func(bytes int) string { return formatBytes(float64(bytes)) }
	switch {
	case g.SM.MaxWarps > g.SM.SubCores*policy.MaxWarps:
		return fmt.Errorf("sm.max_warps: %d is more than %d for each of the %d sm.subcores",
			g.SM.MaxWarps, policy.MaxWarps, g.SM.SubCores)
	case g.L1.Size < g.Shared.Size+g.L1.Reserved+g.L1.Ways*LineBytes:
		return fmt.Errorf("l1.size: %s leaves no cache beside the %s of shared.size and the %s of l1.reserved; lower those too",
			size(g.L1.Size), size(g.Shared.Size), size(g.L1.Reserved))
	case g.SM.Count*(g.L1.Size+g.Constant.Size) > maxSMCaches:
		return fmt.Errorf("l1.size and constant.size: %s and %s in each of %d SMs is over the limit of %s in all",
			size(g.L1.Size), size(g.Constant.Size), g.SM.Count, size(maxSMCaches))
	case g.L2.Size < g.l2Step():
		return fmt.Errorf("l2.size: %s is less than one set in each slice, %s; lower l2.slices or l2.ways",
			size(g.L2.Size), size(g.l2Step()))
	case g.DRAM.FetchSize&(g.DRAM.FetchSize-1) != 0:
		return fmt.Errorf("dram.fetch_size: %d is not 32, 64 or 128", g.DRAM.FetchSize)
	case g.Shared.Banks&(g.Shared.Banks-1) != 0:
		return fmt.Errorf("shared.banks: %d is not a power of two", g.Shared.Banks)
	case g.L1.TagBanks&(g.L1.TagBanks-1) != 0:
		return fmt.Errorf("l1.tag_banks: %d is not a power of two", g.L1.TagBanks)
	case g.DRAM.RowSize&(g.DRAM.RowSize-1) != 0:
		return fmt.Errorf("dram.row_size: %d is not a power of two", g.DRAM.RowSize)
	case 2*g.DRAM.RefreshTime > g.DRAM.RefreshInterval:
		return fmt.Errorf("dram.refresh_time: %g ns is over half of dram.refresh_interval", g.DRAM.RefreshTime)
	}
	return nil
}
