package record

import (
	"path/filepath"
	"slices"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracefmt"
)

// describeKernel puts a kernel in the trace's terms. The two packages number their enumerations alike.
func describeKernel(kernel *functional.Kernel, sources *sources) *tracefmt.Kernel {
	described := &tracefmt.Kernel{
		Name: kernel.Name, File: filepath.Base(kernel.File), Language: "ptx", Target: kernel.Target,
		Instructions: make([]tracefmt.Instruction, len(kernel.Instructions)),
		Blocks:       make([]tracefmt.BasicBlock, len(kernel.Blocks)),
		RegisterBits: kernel.RegisterBits, SharedBytes: kernel.SharedBytes, LocalBytes: kernel.LocalBytes,
		MaxThreads: kernel.MaxThreads, MinBlocks: kernel.MinBlocks, MaxRegisters: kernel.MaxRegisters,
	}
	described.Demangled, described.Short = Demangle(kernel.Name)
	for i, block := range kernel.Blocks {
		described.Blocks[i] = tracefmt.BasicBlock(block)
	}
	for i := range kernel.Instructions {
		instruction := describeInstruction(&kernel.Instructions[i])
		for _, line := range kernel.Instructions[i].Source {
			instruction.Source = append(instruction.Source, addSourceLine(described, line, sources))
		}
		described.Instructions[i] = instruction
	}
	return described
}

func describeInstruction(in *functional.Instruction) tracefmt.Instruction {
	described := tracefmt.Instruction{
		Op: in.Op, Types: in.Types, Modifiers: in.Modifiers, Class: tracefmt.Class(in.Class),
		Guard: describeOperand(in.Guard), Dst: describeOperands(in.Dst), Src: describeOperands(in.Src),
		Targets: in.Targets, NoUnroll: in.NoUnroll, Line: in.Line, Text: in.Text,
	}
	for _, use := range in.Memory {
		described.Memory = append(described.Memory, tracefmt.MemoryUse{
			Space: tracefmt.Space(use.Space), Direction: tracefmt.Direction(use.Direction), Bytes: use.Bytes,
			Base: describeOperand(use.Base), Offset: use.Offset, Coherent: use.Coherent, Remote: use.Remote,
			Signals: use.Signals,
		})
	}
	return described
}

func describeOperands(operands []functional.Operand) []tracefmt.Operand {
	described := slices.Grow([]tracefmt.Operand(nil), len(operands))
	for _, operand := range operands {
		described = append(described, describeOperand(operand))
	}
	return described
}

func describeOperand(o functional.Operand) tracefmt.Operand {
	return tracefmt.Operand{
		Kind: tracefmt.OperandKind(o.Kind), Negated: o.Negated, Alignment: o.Alignment, Value: o.Value, Name: o.Name,
	}
}

// addSourceLine enters a line in the kernel's source files, with its text if that can be found.
func addSourceLine(kernel *tracefmt.Kernel, line functional.SourceLine, sources *sources) tracefmt.SourceLine {
	index := slices.IndexFunc(kernel.SourceFiles, func(f tracefmt.SourceFile) bool { return f.Path == line.File })
	if index < 0 {
		index = len(kernel.SourceFiles)
		kernel.SourceFiles = append(kernel.SourceFiles, tracefmt.SourceFile{Path: line.File, Lines: map[int]string{}})
	}
	if text := sources.text(line); text != "" {
		kernel.SourceFiles[index].Lines[line.Line] = text
	}
	return tracefmt.SourceLine{File: index, Line: line.Line}
}
