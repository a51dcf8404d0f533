package cuda

import (
	"debug/elf"
	"slices"
)

func init() {
	runtimeAPI.add(calls{"cudaProfilerStart": startProfiler, "cudaProfilerStop": stopProfiler})
	driverAPI.add(calls{"cuProfilerStart": startProfiler, "cuProfilerStop": stopProfiler})
}

func startProfiler(c *call) { c.enqueueBrief(func() { c.paused, c.awaitsProfiler = false, false }) }
func stopProfiler(c *call)  { c.enqueueBrief(func() { c.paused = c.heedsProfiler() }) }

func (s *server) heedsProfiler() bool {
	return s.recorder != nil && !s.options.Selection.IgnoreProfiler
}

// awaitProfiler starts a process paused if its executable can start the profiler. A trace cannot take back what came
// before the call, so it is foreseen.
func (p *process) awaitProfiler() {
	if !p.heedsProfiler() {
		return
	}
	file, err := elf.Open(p.executablePath())
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	symbols, _ := file.DynamicSymbols()
	p.awaitsProfiler = slices.ContainsFunc(symbols, func(s elf.Symbol) bool {
		return s.Name == "cudaProfilerStart" || s.Name == "cuProfilerStart"
	})
	p.paused = p.awaitsProfiler
}

func (s *server) warnOfEmptyRange() {
	if slices.ContainsFunc(s.processes, func(p *process) bool { return p.started && p.awaitsProfiler }) {
		s.warn("the program uses cudaProfilerStart but never called it, so its launches were not recorded: " +
			"add --ignore-profiler")
	} else if missed := s.chooser.Missed(); missed > 0 {
		s.warn("none of the program's launches was chosen, out of %d", missed)
	}
}
