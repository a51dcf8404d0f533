package tracefmt

import (
	"bytes"
	"errors"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

// readAll visits up to a million steps, and checks what the reader promises of each.
func readAll(t fataler, file []byte) error {
	r, err := NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return err
	}
	return readSteps(t, r)
}

func readSteps(t fataler, r *Reader) error {
	steps := 0
	var values ValueCursor
	for number, launch := range r.Launches() {
		r.Buffers(number)
		for step, err := range r.Steps(number) {
			if steps++; err != nil || steps > 1e6 {
				return err
			}
			checkPromises(t, launch.Kernel, &step.Step)
			if !launch.Values {
				continue
			}
			if values.warpPlace != (warpPlace{r, number, step.ThreadBlock, step.Warp}) {
				err = r.Values(number, step.ThreadBlock, step.Warp, &values)
			}
			if err == nil {
				_, err = values.Next(&step.Step)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func checkPromises(t fataler, kernel *Kernel, step *Step) {
	var guards, accesses int
	block := kernel.Blocks[step.Block]
	for _, in := range kernel.Instructions[block.First:block.End] {
		if in.Guard.Kind != NoOperand {
			guards++
		}
		accesses += len(in.Memory)
	}
	for _, transfer := range step.Transfers {
		if rows := transfer.Box.Rows(); rows > 0 {
			transfer.Box.Row(rows - 1)
		}
		if transfer.Instruction < block.First || transfer.Instruction >= block.End || transfer.Kind > GlobalToCache {
			t.Fatalf("the reader hands out %+v", transfer)
		}
	}
	lanes := step.Mask
	for _, guard := range step.Guards {
		lanes |= guard
	}
	for _, access := range step.Accesses {
		lanes |= access.Mask
		access.Pattern.Offsets(new([Lanes]int64))
		access.Address(bits.Len32(access.Mask|1) - 1)
	}
	if step.Mask == 0 || lanes != step.Mask || len(step.Guards) != guards || len(step.Accesses) != accesses ||
		!step.Arrival.valid() || slices.ContainsFunc(step.Waits, func(w Wait) bool { return !w.valid(accesses) }) {
		t.Fatalf("the reader hands out %+v", step)
	}
}

// varied has every kind of event.
func varied() *script {
	s := gathering(straightKernel(2, 2), 2, func(int) int { return 3 })
	code, steps := s.launch.Kernel.Instructions, s.steps
	code[1].Guard, code[3].Guard, code[3].Memory = Operand{Kind: Register}, Operand{Kind: Register}, code[2].Memory
	s.steps = func(block, warp int) []plainStep {
		list := append(steps(block, warp), streaming(1, 3, 2).steps(block, warp)...)
		for i := range list {
			list[i].Guards = []uint32{list[i].Mask & [...]uint32{allLanes, 0, 0xff}[i%3]}
		}
		list[1].Waits, list[2].Arrival = []Wait{{1, Global, 64, 2}}, Arrival{ArriveAndWait, 1, 2}
		list[0].Transfers = []Transfer{tileLoad(2*list[0].Block, 0x4000, 8)}
		return list
	}
	return s
}

func TestEveryCutAndBitFlipIsRefused(t *testing.T) {
	file := writeTrace(t, varied())
	checkTrace(t, file, varied())
	for length := range file {
		if err := readAll(t, file[:length]); err == nil || length >= headerBytes && !errors.Is(err, ErrDamaged) {
			t.Fatalf("a cut at %d of %d bytes gives %v", length, len(file), err)
		}
	}
	for bit := range 8 * len(file) {
		file[bit/8] ^= 1 << (bit % 8)
		if err := readAll(t, file); err == nil || bit/8 >= headerBytes && !errors.Is(err, ErrDamaged) {
			t.Fatalf("flipping bit %d of byte %d gives %v", bit%8, bit/8, err)
		}
		checkPartial(t, file, []*script{varied()})
		file[bit/8] ^= 1 << (bit % 8)
	}
}

func TestForeignFilesAreNamed(t *testing.T) {
	file := writeTrace(t)
	file[len(openingMagic)] = 7
	wantError(t, readAll(t, file), "format version 7")
	wantError(t, readAll(t, []byte(`{"kernel": "saxpy"}`)), "not a warpsim trace")
	_, err := Open(t.TempDir())
	wantError(t, err, "TestForeignFilesAreNamed")
}

// parts is the content of a one-launch trace's records, which a test can change behind valid checksums.
type parts struct{ kernel, blocks, launch []byte }

func partsOf(t fataler, file []byte) parts {
	s, next := source{bytes.NewReader(file), int64(len(file))}, int64(headerBytes)
	read := func(kind recordKind) (content []byte) {
		var err error
		content, next, err = s.record(kind, next)
		must(t, err)
		return content
	}
	return parts{read(kernelRecord), read(blocksRecord), read(logRecord)}
}

// file writes the launch record twice: as it is in p, to be decoded, and then with the chunk's new offset.
func (p parts) file(t fataler) []byte {
	var file bytes.Buffer
	w := NewWriter(&file)
	_, kernelErr := w.writeRecord(kernelRecord, p.kernel)
	blocks, blocksErr := w.writeRecord(blocksRecord, p.blocks)
	launch, launchErr := w.writeRecord(logRecord, p.launch)
	must(t, errors.Join(kernelErr, blocksErr, launchErr, w.out.Flush()))
	stored, err := readMetadata[storedLog](source{bytes.NewReader(file.Bytes()), w.offset}, logRecord, launch)
	if err == nil && stored.Launch != nil && len(stored.Launch.Chunks) > 0 {
		stored.Launch.Chunks[0].Offset = blocks
		launch, err = writeMetadata(w, logRecord, stored)
		must(t, err)
	}
	w.index.Logs = []int64{launch}
	must(t, w.Close())
	return file.Bytes()
}

func TestDamageBehindTheChecksums(t *testing.T) {
	intact := partsOf(t, writeTrace(t, varied()))
	must(t, readAll(t, intact.file(t)))
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		p := parts{slices.Clone(intact.kernel), slices.Clone(intact.blocks), slices.Clone(intact.launch)}
		content := [][]byte{p.kernel, p.launch, p.blocks, p.blocks}[i%4]
		content[random.IntN(len(content))] = byte(random.Uint32())
		if err := readAll(t, p.file(t)); err != nil && !errors.Is(err, ErrDamaged) {
			t.Fatal(err)
		}
	}
}

func TestSmallFilesCannotClaimMuch(t *testing.T) {
	intact := partsOf(t, writeTrace(t, streaming(1, 1, 1)))
	// Two steps teach a loop, and then 2^62 events are said to be as predicted.
	const body = "\x00\x00\x00" + "\x02\x00\x00" + "\xff\xff\xff\xff\xff\xff\xff\xff\x3f\x04"
	const endless = "\x00\x10" + body + endOfBodies + "\x00\x00\x01\x00"
	for want, p := range map[string]parts{
		"too long a list": {[]byte("\x81\xa7Sources\xdd\x7f\xff\xff\xff"), intact.blocks, intact.launch},
		"has too long a list": {slices.Concat([]byte("\x81\xa7Sources\xdd\x00\x3f\xff\xff"),
			bytes.Repeat([]byte{0x80}, 0x3fffff)), intact.blocks, intact.launch},
		"cannot be decoded": {[]byte("\x81\xa7Sources\xdd\x00\x0f\xff\xff"), intact.blocks, intact.launch},
		"nested too deeply": {bytes.Repeat([]byte{0x91}, 1<<20), intact.blocks, intact.launch},
		"do not fit":        {intact.kernel, []byte(endless), intact.launch},
	} {
		wantError(t, readAll(t, p.file(t)), want)
	}
}

func TestInvalidCodeIsRefusedByBothSides(t *testing.T) {
	intact := partsOf(t, writeTrace(t, streaming(1, 1, 1)))
	for want, spoil := range map[string]func(k *Kernel){
		"resource size":     func(k *Kernel) { k.SharedBytes = -1 },
		"no such successor": func(k *Kernel) { k.Blocks[0].Successors = []int32{1} },
		"cover 2 of 1":      func(k *Kernel) { k.Blocks[0].End = 2 },
		"unknown class":     func(k *Kernel) { k.Instructions[0].Class = Async + 1 },
		"invalid operand":   func(k *Kernel) { k.Instructions[0].Dst = []Operand{{Kind: Register, Value: 1}} },
		"targets":           func(k *Kernel) { k.Instructions[0].Targets = []int32{-1} },
		"source file":       func(k *Kernel) { k.Instructions[0].Source = []SourceLine{{}} },
		"memory access":     func(k *Kernel) { k.Instructions[0].Memory[0].Bytes = 1 << 30 },
	} {
		launch := streaming(1, 1, 1).launch
		spoil(launch.Kernel)
		var file bytes.Buffer
		w := NewWriter(&file)
		_, err := w.Begin(&launch)
		wantError(t, err, want)

		offset, err := writeMetadata(w, kernelRecord, storeKernel(launch.Kernel))
		must(t, errors.Join(err, w.Close()))
		content, _, err := openTrace(t, file.Bytes()).source.record(kernelRecord, offset)
		must(t, err)
		wantError(t, readAll(t, parts{content, intact.blocks, intact.launch}.file(t)), want)
	}
}

func TestWarpsOutOfRange(t *testing.T) {
	r := openTrace(t, writeTrace(t, streaming(3, 1, 1)))
	var cursor Cursor
	for _, place := range [][3]int{{1, 0, 0}, {-1, 0, 0}, {0, 3, 0}, {0, -1, 0}, {0, 0, 2}, {0, 0, -1}} {
		must(t, r.Warp(0, 0, 0, &cursor))
		wantError(t, r.Warp(place[0], place[1], place[2], &cursor), "no such warp")
		if cursor.Next(new(Step)) {
			t.Errorf("warp %v has a step", place)
		}
	}
}

func TestConcurrentCursors(t *testing.T) {
	const blocks = 3 * chunkWarps
	r := openTrace(t, writeTrace(t, streaming(blocks, 1, 1)))
	var readers sync.WaitGroup
	for first := range 4 {
		readers.Go(func() {
			var cursor Cursor
			var step Step
			for i := range 2000 {
				block := (first + i*1009) % blocks
				err := r.Warp(0, block, 1, &cursor)
				if !cursor.Next(&step) || step.Accesses[0].Base != uint64(2*block+1)*128 {
					t.Errorf("block %d starts with %+v: %v", block, step, err)
				}
			}
		})
	}
	readers.Wait()
}

// FuzzRecords changes what is inside the records, where changes to a file would stop at the checksums.
func FuzzRecords(f *testing.F) {
	for _, s := range []*script{varied(), streaming(3, 4, 2)} {
		p := partsOf(f, writeTrace(f, s))
		f.Add(p.kernel, p.blocks, p.launch)
	}
	f.Fuzz(func(t *testing.T, kernel, blocks, launch []byte) {
		if err := readAll(t, parts{kernel, blocks, launch}.file(t)); err != nil && !errors.Is(err, ErrDamaged) {
			t.Fatal(err)
		}
	})
}

func FuzzFile(f *testing.F) {
	f.Add(writeTrace(f, varied()))
	f.Add(writeValues(f, streaming(2, 2, 1), 0))
	f.Fuzz(func(t *testing.T, file []byte) {
		_ = readAll(t, file)
		if r, err := NewPartialReader(bytes.NewReader(file), int64(len(file))); err == nil {
			_ = readSteps(t, r)
		}
	})
}
