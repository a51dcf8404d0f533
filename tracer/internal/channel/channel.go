// Package channel is warpsim's end of the connection to a program's stand-in libraries. Each thread of the program
// connects once, sends a call as raw registers and sleeps until the answer. Until then it carries out orders. Its
// memory is read and written directly, so a large copy is one pass over the bytes.
package channel

import (
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"
)

// The kinds of message and of order, and their layouts, are those of channel.c.
const (
	helloMessage = iota
	requestMessage
	resultMessage
	serveMessage
)

const (
	returnOrder = iota
	callOrder
	printOrder
	allocateOrder
	mapOrder
	unmapOrder
	lookUpOrder
	spawnOrder
	exitOrder
)

// Request is a call of one of the stand-in libraries' functions.
type Request struct {
	kind uint64
	// Library is an index in the list that the libraries were built from.
	Library uint64
	// Registers are the integer argument registers, and then arm64's x8. Stack is the arguments in memory.
	Registers [9]uint64
	Stack     [16]uint64
	name      [96]byte
}

// Name returns the function's name.
func (r *Request) Name() string {
	name, _, _ := bytes.Cut(r.name[:], []byte{0})
	return string(name)
}

// OffersService reports that the request is no call: it comes from a thread that Spawn started, which wants orders.
func (r *Request) OffersService() bool { return r.kind == serveMessage }

type order struct {
	kind  uint64
	words [5]uint64
	text  [2048]byte
}

// ErrClosed says that the thread has ended, or the listener was closed.
var ErrClosed = errors.New("the program's thread has ended")

// Listener waits for the threads of a program and of its children.
type Listener struct {
	socket         int
	address, token string

	mutex   sync.Mutex
	threads map[*Thread]bool // nil once closed
}

// Listen opens a socket that has no file. Only processes of this user that hold its token are served.
func Listen() (*Listener, error) {
	l := &Listener{address: "warpsim-" + rand.Text(), token: rand.Text(), threads: map[*Thread]bool{}}
	var err error
	if l.socket, err = listen(l.address); err != nil {
		return nil, fmt.Errorf("opening the channel to the program: %w", err)
	}
	return l, nil
}

// Environment returns the variable that leads a program to the listener.
func (l *Listener) Environment() string { return "WARPSIM_CHANNEL=" + l.address + " " + l.token }

// Serve runs serve in a goroutine for each thread that connects. After Close, it returns once they all have.
func (l *Listener) Serve(serve func(*Thread)) error {
	var serving sync.WaitGroup
	defer serving.Wait()
	defer closeSocket(l.socket)
	for {
		socket, pid, err := accept(l.socket)
		if err != nil {
			if l.Close() {
				return fmt.Errorf("accepting a thread of the program: %w", err)
			}
			return nil
		}
		thread := &Thread{Memory: Memory{pid}, socket: socket}
		serving.Go(func() {
			defer closeSocket(socket)
			defer l.track(thread, false)
			if l.track(thread, true) && thread.greet(l.token) {
				serve(thread)
			}
		})
	}
}

func (l *Listener) track(thread *Thread, connected bool) (open bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if delete(l.threads, thread); connected && l.threads != nil {
		l.threads[thread] = true
	}
	return l.threads != nil
}

// Close ends every connection, and reports whether the listener was still open.
func (l *Listener) Close() (wasOpen bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.threads == nil {
		return false
	}
	shutDown(l.socket)
	for thread := range l.threads {
		shutDown(thread.socket)
	}
	l.threads = nil
	return true
}

// Thread is the connection to one thread. Orders may be given only while it waits for an answer.
type Thread struct {
	Memory
	// Process is the number that Welcome gave to this process, or else to the one that it was forked from, or 0.
	Process uint64
	// First says that this is a process's first connection, which stays open until the process ends or execs.
	First bool
	// Started is what the process was last told by Return, or else its parent before the fork.
	Started bool

	socket int
}

func (t *Thread) greet(token string) bool {
	var hello Request
	if t.Receive(&hello) != nil || hello.kind != helloMessage {
		return false
	}
	t.Process, t.First, t.Started = hello.Registers[0], hello.Registers[1] != 0, hello.Registers[2] != 0
	return subtle.ConstantTimeCompare([]byte(hello.Name()), []byte(token)) == 1
}

// Welcome tells a new thread its process's number.
func (t *Thread) Welcome(process uint64) error {
	return t.send(returnOrder, nil, noFile, process, uint64(os.Getpid()))
}

// Receive waits for the thread's next call.
func (t *Thread) Receive(request *Request) error {
	return receive(t.socket, unsafe.Slice((*byte)(unsafe.Pointer(request)), unsafe.Sizeof(*request)))
}

// Return answers the thread's call, and passes Started on.
func (t *Thread) Return(value uint64) error {
	var started uint64
	if t.Started {
		started = 1
	}
	return t.send(returnOrder, nil, noFile, value, started)
}

// AwaitClose returns when the connection has ended. It may run beside other methods.
func (t *Thread) AwaitClose() { awaitHangUp(t.socket) }

const noFile = -1

func (t *Thread) send(kind uint64, text []byte, file int, words ...uint64) error {
	o := order{kind: kind}
	copy(o.words[:], words)
	size := int(unsafe.Offsetof(o.text)) + copy(o.text[:], text)
	return send(t.socket, unsafe.Slice((*byte)(unsafe.Pointer(&o)), size), file)
}
