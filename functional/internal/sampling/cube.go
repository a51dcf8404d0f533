package sampling

import (
	"math"

	"github.com/warpsim/warpsim/functional/texture"
)

// direction is an axis and a sign.
type direction struct{ axis, sign int }

// faces has the directions in which x and y grow on +x, -x, +y, -y, +z and -z.
var faces = [texture.CubeFaces][2]direction{
	{{2, -1}, {1, -1}}, {{2, 1}, {1, -1}}, {{0, 1}, {2, 1}}, {{0, 1}, {2, -1}}, {{0, 1}, {1, -1}}, {{0, -1}, {1, -1}},
}

func faceOf[T int | float32](v [3]T) (face int, major T) {
	for axis, c := range v {
		if c >= major {
			face, major = 2*axis, c
		} else if -c >= major {
			face, major = 2*axis+1, -c
		}
	}
	return face, major
}

// onCube scales a vector to end on the cube from -1 to 1.
func onCube(v [3]float32) (face int, point [3]float32) {
	face, major := faceOf(v)
	if major == 0 {
		return face, point
	}
	for axis, c := range v {
		point[axis] = c * (1 / major)
	}
	return face, point
}

// project returns the face that a vector points at, and normalised coordinates on it.
func project(v [3]float32) (face int, s, t float32) {
	face, point := onCube(v)
	along := func(d direction) float32 { return float32(float32(d.sign)*point[d.axis]+1) / 2 }
	return face, along(faces[face][0]), along(faces[face][1])
}

// cubeGradient returns how far a step takes a vector's point on the cube, unfolded around its face.
func cubeGradient(v, step [3]float32) (gradient [3]float32) {
	face, from := onCube(v)
	other, to := onCube([3]float32{v[0] + step[0], v[1] + step[1], v[2] + step[2]})
	if major, next := face/2, other/2; next != major {
		to[next] += float32(math.Copysign(float64(to[major]-from[major]), float64(to[next])))
	}
	for i, d := range faces[face] {
		gradient[i] = (to[d.axis] - from[d.axis]) / 2
	}
	return gradient
}

// crossEdges moves the taps that lie beyond a face to its neighbours. No texel lies beyond a corner, so the other three
// share that weight.
func (u *Unit) crossEdges(level *texture.Level, q *quad, x, y, slice int) {
	size, face := level.Size[0], slice%texture.CubeFaces
	for i := range q {
		// In half texels from the centre of the cube.
		var v [3]int
		outside := 0
		for j, texel := range [2]int{x + i%2, y + i/2} {
			v[faces[face][j].axis] = faces[face][j].sign * (2*texel + 1 - size)
			if texel < 0 || texel >= size {
				outside++
			}
		}
		v[face/2] = (size - 1) * (1 - face%2*2)
		switch next, _ := faceOf(v); outside {
		case 1:
			along := func(d direction) int { return (d.sign*v[d.axis] + size) / 2 }
			q[i].Offset = u.offset(level, along(faces[next][0]), along(faces[next][1]), slice-face+next)
		case 2:
			third := (q[i].weight + 1) / 3
			q[i^1].weight, q[i^2].weight, q[i^3].weight = q[i^1].weight+third, q[i^2].weight+third, q[i^3].weight+q[i].weight-2*third
			q[i].weight, q[i].read = 0, false
		}
	}
}
