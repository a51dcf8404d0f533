package cuda

import (
	"reflect"
	"runtime"
	"unsafe"

	"github.com/warpsim/warpsim/functional"
)

// arguments takes a handler's arguments from registers and stack, as the C calling convention placed them.
func (c *call) arguments(handler reflect.Type) []reflect.Value {
	const arm = runtime.GOARCH == "arm64"
	registers, stack := c.request.Registers[:6], c.request.Stack[:]
	if arm {
		registers = c.request.Registers[:8]
	}
	values := append(make([]reflect.Value, 0, handler.NumIn()), reflect.ValueOf(c))
	for i := 1; i < handler.NumIn(); i++ {
		value, size := reflect.New(handler.In(i)), int(handler.In(i).Size())
		data, words := unsafe.Slice((*byte)(value.UnsafePointer()), size), (size+7)/8
		byReference := arm && words > 2
		if byReference {
			words = 1
		}
		source := &registers
		if words > min(len(registers), 2) {
			if source = &stack; arm {
				registers = nil
			}
		}
		if byReference {
			must(c.memory.Read((*source)[0], data))
		} else {
			copy(data, bytesOf((*source)[:words]))
		}
		*source, values = (*source)[words:], append(values, value.Elem())
	}
	return values
}

// bytesOf returns the memory of values that hold no Go pointers. Go lays structures out as C does.
func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// ptr is the address of a T in the program. A bad one fails the call with errInvalidValue.
type ptr[T any] uint64

func (p ptr[T]) get(c *call) T { return p.list(c, 1)[0] }

func (p ptr[T]) list(c *call, count uint64) []T {
	const mostElements = 1 << 24
	require(count <= mostElements, errInvalidValue)
	values := make([]T, count)
	must(c.memory.Read(uint64(p), bytesOf(values)))
	return values
}

func (p ptr[T]) set(c *call, values ...T) { must(c.memory.Write(uint64(p), bytesOf(values))) }

// setIfGiven is set for a result that the program may decline with a null pointer.
func (p ptr[T]) setIfGiven(c *call, value T) {
	if p != 0 {
		p.set(c, value)
	}
}

// text is the address of a C string in the program.
type text uint64

func (t text) get(c *call) string {
	s, err := c.memory.Text(uint64(t))
	must(err)
	return s
}

// keepText returns a C string that stays in the program for good.
func (c *call) keepText(s string) text {
	if c.texts[s] == 0 {
		address, err := c.connection.Keep([]byte(s))
		must(err)
		c.texts[s] = text(address)
	}
	return c.texts[s]
}

type dim3 [3]uint32

func (d dim3) dim() functional.Dim { return functional.Dim{int(d[0]), int(d[1]), int(d[2])} }

// handle is what a program knows one of our objects by.
type handle uint64

// handles are a context's objects of one kind. The zero value is empty.
type handles[T any] struct{ objects map[handle]*T }

func (h *handles[T]) add(c *call, object *T) handle {
	// Handles look like pointers and are never used again, so a stale one is always caught.
	c.lastHandle += 16
	h.put(c.lastHandle, object)
	return c.lastHandle
}

func (h *handles[T]) put(key handle, object *T) {
	if h.objects == nil {
		h.objects = map[handle]*T{}
	}
	h.objects[key] = object
}

// get fails with errInvalidResourceHandle if there is no such object.
func (h *handles[T]) get(key handle) *T {
	require(h.objects[key] != nil, errInvalidResourceHandle)
	return h.objects[key]
}

func (h *handles[T]) remove(key handle) *T {
	defer delete(h.objects, key)
	return h.get(key)
}

func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

func alignUp(n, alignment uint64) uint64 { return (n + alignment - 1) / alignment * alignment }

// keyOf returns an object's lowest handle, or 0.
func (h *handles[T]) keyOf(object *T) (found handle) {
	for key, other := range h.objects {
		if other == object && (found == 0 || key < found) {
			found = key
		}
	}
	return found
}

// valid is get for the calls to which a bad handle is an invalid value.
func (h *handles[T]) valid(key handle) *T {
	require(h.objects[key] != nil, errInvalidValue)
	return h.objects[key]
}
