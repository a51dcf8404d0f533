package compatibility_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tracefmt"
)

// TestStoredFiles holds what each released file means as a hash, over the fields that version 1 has.
func TestStoredFiles(t *testing.T) {
	var facts []string
	for _, path := range storedTraces(t) {
		r, err := openBytes(readFile(t, path))
		must(t, err)
		hash := sha256.New()
		describeTrace(t, hash, r)
		facts = append(facts, fmt.Sprintf("v1/%s %x", filepath.Base(path), hash.Sum(nil)))
		warpsim(t, "replay", "--gpu", filepath.Join(released, "gpu.toml"), path)
	}

	saved := t.TempDir()
	warpsim(t, "exec", "--save", saved, filepath.Join(released, "launch.json"))
	buffers, err := os.ReadDir(saved)
	must(t, err)
	for _, buffer := range buffers {
		data := readFile(t, filepath.Join(saved, buffer.Name()))
		facts = append(facts, fmt.Sprintf("v1/launch.json %s %x", buffer.Name(), sha256.Sum256(data)))
	}

	gpu, err := timing.Load(filepath.Join(released, "whole-gpu.toml"))
	must(t, err)
	for _, key := range gpu.Keys() {
		facts = append(facts, fmt.Sprintf("v1/whole-gpu.toml %s = %s", key.Name, key.Value))
	}
	keepsPromises(t, "stored.txt", facts)
}

func describeTrace(t *testing.T, out io.Writer, r *tracefmt.Reader) {
	say := func(parts ...any) { _, _ = fmt.Fprintln(out, parts...) } // a hash takes every write
	say(r.GPU(), len(r.Answers()))
	for _, o := range r.Operations() {
		say(uint8(o.Kind), o.Stream, o.After, o.Launch, o.From, o.To, o.TotalBytes())
	}
	for index := range r.Launches() {
		l := readLaunch(t, r, index)
		say(l.Kernel.Name, [3]int(l.Grid), [3]int(l.Block), l.ClusterBlocks(), l.SharedBytes, l.Registers, l.ResidentBlocks)
		for _, in := range l.Kernel.Instructions {
			say(in.Op, in.Types, in.Modifiers, uint8(in.Class), len(in.Dst), len(in.Src), in.Targets, in.Line, in.Text)
		}
		var values tracefmt.ValueCursor
		for i, step := range l.Steps {
			say(step.ThreadBlock, step.Warp, step.Block, step.Mask, step.Guards, uint8(step.Arrival.Kind), step.Arrival.Barrier)
			for _, access := range step.Accesses {
				var offsets [tracefmt.Lanes]int64
				access.Pattern.Offsets(&offsets)
				say(access.Mask, access.Base, offsets)
			}
			for _, wait := range step.Waits {
				say(wait.Access, wait.Address, wait.Writes)
			}
			for _, transfer := range step.Transfers {
				say(transfer.Instruction, transfer.Bytes, transfer.Barrier, transfer.Box.Address, transfer.Box.Rows())
			}
			if !l.Values {
				continue
			}
			if i == 0 || step.ThreadBlock != l.Steps[i-1].ThreadBlock || step.Warp != l.Steps[i-1].Warp {
				must(t, r.Values(index, step.ThreadBlock, step.Warp, &values))
			}
			data, err := values.Next(&step.Step)
			must(t, err)
			say(data)
		}
	}
}
