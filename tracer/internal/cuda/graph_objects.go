package cuda

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

// userObject is a resource of the program that graphs keep alive.
type userObject struct {
	handle     handle
	destructor hostWork
	references int
}

func (c *call) userObject(h handle) *userObject { return c.graphObjects().userObjects.valid(h) }

func referenceCount(count uint32) int {
	require(count > 0 && count <= math.MaxInt32, errInvalidValue)
	return int(count)
}

func init() {
	const noDestructorSync, moveReferences = 1, 1
	addToBoth(calls{
		"UserObjectCreate": func(c *call, out ptr[handle], data, destructor uint64, count, flags uint32) {
			require(flags == noDestructorSync, errInvalidValue)
			object := &userObject{references: referenceCount(count), destructor: c.newHostWork(destructor, data)}
			object.handle = c.graphObjects().userObjects.add(c, object)
			out.set(c, object.handle)
		},
		"UserObjectRetain":  func(c *call, h handle, count uint32) { c.userObject(h).references += referenceCount(count) },
		"UserObjectRelease": func(c *call, h handle, count uint32) { c.releaseObject(c.userObject(h), referenceCount(count)) },
		"GraphRetainUserObject": func(c *call, in, h handle, count, flags uint32) {
			g, object, n := c.graph(in), c.userObject(h), referenceCount(count)
			require(flags <= moveReferences, errInvalidValue)
			if g.objects == nil {
				g.objects = map[*userObject]int{}
			}
			if g.objects[object] += n; flags != moveReferences {
				object.references += n
			}
		},
		"GraphReleaseUserObject": func(c *call, in, h handle, count uint32) {
			g, object, n := c.graph(in), c.userObject(h), referenceCount(count)
			require(n <= g.objects[object], errInvalidValue)
			if g.objects[object] -= n; g.objects[object] == 0 {
				delete(g.objects, object)
			}
			c.releaseObject(object, n)
		},
	})
}

// holdObjects returns new references to a graph's objects, for a copy of it.
func (g *graph) holdObjects() map[*userObject]int {
	for object, count := range g.objects {
		object.references += count
	}
	return maps.Clone(g.objects)
}

func (c *call) releaseObjects(g *graph) {
	held := g.objects
	g.objects = nil
	for _, object := range slices.SortedFunc(maps.Keys(held), func(a, b *userObject) int { return cmp.Compare(a.handle, b.handle) }) {
		c.releaseObject(object, held[object])
	}
}

// releaseObject runs the destructor once nothing holds the object, and after the launches that may be using it.
func (c *call) releaseObject(object *userObject, count int) {
	require(count <= object.references, errInvalidValue)
	if object.references -= count; object.references > 0 {
		return
	}
	c.graphObjects().userObjects.remove(object.handle)
	p := c.process
	c.schedule(&job{mayPark: true, run: func() { object.destructor.run(p, tracefmt.Order{Stream: tracefmt.NoStream}) }})
}
