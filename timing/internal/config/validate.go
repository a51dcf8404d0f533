package config

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/warpsim/warpsim/timing/internal/policy"
)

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
		return fmt.Errorf("l1.size: %s leaves no cache beside the %s of shared.size and the %s of l1.reserved",
			size(g.L1.Size), size(g.Shared.Size), size(g.L1.Reserved))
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

// Notes says where a valid GPU is simulated with a value other than the one that was set.
func (g *GPU) Notes() []string {
	held := g.L2Sets() * g.l2Step()
	if held == g.L2.Size {
		return nil
	}
	return []string{fmt.Sprintf("l2.size: %s is rounded to %s MiB, which is %d sets in each slice",
		formatBytes(float64(g.L2.Size)), humanize.FtoaWithDigits(float64(held)/(1<<20), 3), g.L2Sets())}
}
