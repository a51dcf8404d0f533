// Package cuda answers the CUDA calls of programs. A call is one entry in a table and one Go function: see calls.
package cuda

import (
	_ "embed"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/warpsim/warpsim/tracer/internal/channel"
	"github.com/warpsim/warpsim/tracer/internal/standin"
)

// These list what NVIDIA's libraries export, so that a program links even if we lack a call that it never makes.
var (
	//go:embed tables/runtime.txt
	runtimeSymbols string
	//go:embed tables/driver.txt
	driverSymbols string
)

// api is a family of calls, which one or more libraries export.
type api struct {
	handlers calls
	// refuse answers a call that has no handler.
	refuse func(c *call) error
	// translate, if set, gives the family's own number for a status.
	translate func(status) status
	// admit, if set, sees a call before its handler and may fail it.
	admit func(c *call, needsContext bool)
}

func newAPI() *api {
	return &api{handlers: calls{}, refuse: func(c *call) error {
		c.warn("%s is not supported, so it returns %s", c.name, errNotSupported)
		return errNotSupported
	}}
}

var runtimeAPI, driverAPI = newAPI(), newAPI()

type library struct {
	standin.Library
	api *api
	// major is the version whose signatures and structures the library has, or 0.
	major int
}

var libraries = []library{
	{standin.Library{Soname: "libcudart.so.12", Version: "libcudart.so.12", Symbols: runtimeSymbols, Runtime: true},
		runtimeAPI, 12},
	{standin.Library{
		Soname: "libcudart.so.13", Aliases: []string{"libcudart.so"}, Version: "libcudart.so.13",
		Symbols: runtimeSymbols, Runtime: true,
	}, runtimeAPI, 13},
	{standin.Library{Soname: driverSoname, Aliases: []string{"libcuda.so"}, Symbols: driverSymbols}, driverAPI, 0},
}

const driverSoname = "libcuda.so.1"

// Libraries returns what a program must load in place of NVIDIA's libraries.
func Libraries() []standin.Library {
	var all []standin.Library
	for _, l := range libraries {
		all = append(all, l.Library)
	}
	return all
}

// calls maps names to handlers. A key may hold several names with spaces between them. A name serves its _ptsz and
// _ptds forms too, and "name@12" takes the place of "name" in CUDA 12's library.
//
// A handler is a function whose first parameter is a *call. The others are those of the C function, as integers,
// ptr[T], or structures of integers; unused ones at the end may be left out. It returns nothing, an error, or an
// integer that goes to the program as it is. Success is nil, a status goes to the program, and any other error ends
// the run. fail and must leave a handler from any depth.
type calls map[string]handler

// handler is a function as calls describes it, or an anytime of one.
type handler any

// anytime marks a call that needs no context, so that it works after a kernel's fault and before a fork.
type anytime struct{ function handler }

// sameAs stands for the handler of a call of the runtime, in a driver call that has the same parameters.
type sameAs string

func (a *api) add(more calls) {
	for names, function := range more {
		for name := range strings.FieldsSeq(names) {
			a.handlers[name] = function
		}
	}
}

// find returns the handler of an exported name, or nil.
func (l *library) find(name string) (h handler, perThread bool) {
	plain := strings.TrimSuffix(strings.TrimSuffix(name, "_ptsz"), "_ptds")
	if l.major == 12 {
		h = l.api.handlers[plain+"@12"]
	}
	if h == nil {
		h = l.api.handlers[plain]
	}
	if twin, ok := h.(sameAs); ok {
		h = runtimeAPI.handlers[string(twin)]
	}
	return h, plain != name
}

// call is one call in progress. The server's lock is held while its handler runs.
type call struct {
	*thread
	request *channel.Request
	library *library
	name    string
	// perThread says that stream 0 is the thread's own default stream.
	perThread bool
}

// answer runs a request, and returns what the C function returns.
func (t *thread) answer(request *channel.Request) uint64 {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	c := &call{thread: t, request: request, library: &libraries[request.Library], name: request.Name()}
	var value uint64
	err := catch(func() (err error) {
		value, err = c.dispatch()
		return err
	})
	if err == nil {
		return value
	}
	code, isStatus := errors.AsType[status](err)
	if !isStatus {
		t.abort(fmt.Errorf("%s: %w", c.name, err))
		return uint64(errUnknown)
	}
	if c.library.api == runtimeAPI && code != errNotReady {
		t.lastError = code
	}
	if translate := c.library.api.translate; translate != nil {
		code = translate(code)
	}
	return uint64(code)
}

func (c *call) dispatch() (uint64, error) {
	var h handler
	if h, c.perThread = c.library.find(c.name); h == nil {
		return 0, c.library.api.refuse(c)
	}
	plain, isAnytime := h.(anytime)
	if isAnytime {
		h = plain.function
	} else if err := c.useContext(); err != nil {
		return 0, err
	}
	if admit := c.library.api.admit; admit != nil {
		admit(c, !isAnytime)
	}
	function := reflect.ValueOf(h)
	results := function.Call(c.arguments(function.Type()))
	switch {
	case len(results) == 0:
		return 0, nil
	case results[0].CanUint():
		return results[0].Uint(), nil
	case results[0].CanInt():
		return uint64(results[0].Int()), nil
	}
	err, _ := results[0].Interface().(error)
	return 0, err
}

// failure carries an error up from wherever a handler or a piece of work finds it.
type failure struct{ err error }

func fail(err error) { panic(failure{err}) }

func must(err error) {
	if err != nil {
		fail(err)
	}
}

// require fails with a status unless a condition holds.
func require(condition bool, otherwise status) {
	if !condition {
		fail(otherwise)
	}
}

func catch(run func() error) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case failure:
			err = thrown.err
		default:
			panic(thrown)
		}
		if errors.Is(err, channel.ErrBadAddress) {
			err = errInvalidValue
		}
	}()
	return run()
}
