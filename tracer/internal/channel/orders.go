package channel

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// order has the thread do something. nested answers the calls that it makes meanwhile.
func (t *Thread) order(kind uint64, text []byte, file int, nested func(*Request) uint64, words ...uint64) (uint64, error) {
	err := t.send(kind, text, file, words...)
	for err == nil {
		var reply Request
		switch err = t.Receive(&reply); {
		case err != nil:
		case reply.kind == resultMessage:
			return reply.Registers[0], nil
		case nested == nil:
			err = fmt.Errorf("the program called %s from inside the CUDA library", reply.Name())
		default:
			err = t.Return(nested(&reply))
		}
	}
	return 0, err
}

// Call runs a function of the program with up to four integer arguments. nested answers the calls that it makes.
func (t *Thread) Call(nested func(*Request) uint64, function uint64, arguments ...uint64) (uint64, error) {
	return t.order(callOrder, nil, noFile, nested, append([]uint64{function}, arguments...)...)
}

// Print writes to the program's own stdout stream, so that the text keeps its place among what the host prints.
func (t *Thread) Print(text []byte) error {
	for part := range slices.Chunk(text, len(order{}.text)) {
		if _, err := t.order(printOrder, part, noFile, nil, uint64(len(part))); err != nil {
			return err
		}
	}
	return nil
}

// Keep puts bytes in the program's heap for good, and returns their address.
func (t *Thread) Keep(data []byte) (uint64, error) {
	address, err := t.order(allocateOrder, nil, noFile, nil, uint64(len(data))+1)
	if err != nil {
		return 0, err
	}
	return address, t.Write(address, data)
}

// LookUp loads a library in the program and returns the address of one of its functions, or 0.
func (t *Thread) LookUp(soname, function string) (uint64, error) {
	text := []byte(soname + "\x00" + function + "\x00")
	if len(text) > len(order{}.text) {
		return 0, nil
	}
	return t.order(lookUpOrder, text, noFile, nil)
}

// Spawn starts a thread in the program, which connects and sends a request that OffersService.
func (t *Thread) Spawn() error {
	failure, err := t.order(spawnOrder, nil, noFile, nil)
	if err == nil && failure != 0 {
		return errors.New("the program cannot start a thread for its callbacks")
	}
	return err
}

// Exit makes the program flush its files and end. It returns when it has.
func (t *Thread) Exit(status int) { _, _ = t.order(exitOrder, nil, noFile, nil, uint64(status)) }

// Shared is memory that both processes have mapped.
type Shared struct {
	// Address is where the program has it.
	Address uint64
	Data    []byte
}

// ErrNoRoom says that one of the two processes cannot map so much.
var ErrNoRoom = errors.New("there is no room for the shared memory")

// Share maps zeroed memory, at the wished address in the program if that is free. Pages cost nothing until touched.
func (t *Thread) Share(wish uint64, size int) (Shared, error) {
	file, data, err := mapShared(size)
	if err != nil {
		return Shared{}, errors.Join(ErrNoRoom, err)
	}
	defer closeSocket(file)
	address, err := t.order(mapOrder, nil, file, nil, wish, uint64(size))
	if err == nil && address == 0 {
		err = ErrNoRoom
	}
	if err != nil {
		unmap(data)
		return Shared{}, err
	}
	return Shared{address, data}, nil
}

// Unshare takes shared memory out of the program. The caller still has to release it.
func (t *Thread) Unshare(s Shared) error {
	_, err := t.order(unmapOrder, nil, noFile, nil, s.Address, uint64(len(s.Data)))
	return err
}

// Release unmaps our side.
func (s Shared) Release() { unmap(s.Data) }

// Discard gives whole pages of shared memory back to the system. They read as zero afterwards.
func Discard(pages []byte) { discard(pages) }

// Memory is the address space of a process.
type Memory struct{ PID int }

// ErrBadAddress says that the program has no memory at an address, or none that can be written.
var ErrBadAddress = errors.New("not an address of the program")

// Read fills data from the program's memory.
func (m Memory) Read(address uint64, data []byte) error { return transfer(m.PID, address, data, false) }

// Write puts data in the program's memory.
func (m Memory) Write(address uint64, data []byte) error { return transfer(m.PID, address, data, true) }

// Part is some bytes of the program's memory.
type Part struct {
	Address uint64
	Data    []byte
}

// Gather is Read for many small parts, with one system call if all goes well.
func (m Memory) Gather(parts []Part) error {
	if gather(m.PID, parts) {
		return nil
	}
	for _, part := range parts {
		if err := m.Read(part.Address, part.Data); err != nil {
			return err
		}
	}
	return nil
}

// Text reads up to a zero byte.
func (m Memory) Text(address uint64) (string, error) {
	const page = 4096 // a read that crosses into the next page could fail although the text ends before it
	var text []byte
	for {
		part := make([]byte, page-address%page)
		if err := m.Read(address, part); err != nil {
			return "", err
		}
		part, _, ended := bytes.Cut(part, []byte{0})
		if text, address = append(text, part...), address+uint64(len(part)); ended {
			return string(text), nil
		}
	}
}
