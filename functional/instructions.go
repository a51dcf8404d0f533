package functional

import (
	"maps"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/functional/internal/ptx"
)

type instructionEntry struct {
	class  Class
	decode func(*builder)
}

// instructionSet has an entry for each supported opcode.
var instructionSet map[string]instructionEntry

// The table is filled here because decoding a call leads back to it.
func init() {
	instructionSet = map[string]instructionEntry{
		"add":   {Integer, integerOrFloat(addOrSubtract, floatArithmetic)},
		"sub":   {Integer, integerOrFloat(addOrSubtract, floatArithmetic)},
		"mul":   {Integer, integerOrFloat(multiply, floatArithmetic)},
		"mad":   {Integer, integerOrFloat(multiply, fusedMultiplyAdd)},
		"abs":   {Integer, integerOrFloat(integerSign, floatSign)},
		"neg":   {Integer, integerOrFloat(integerSign, floatSign)},
		"min":   {Integer, integerOrFloat(integerMinMax, floatMinMax)},
		"max":   {Integer, integerOrFloat(integerMinMax, floatMinMax)},
		"div":   {Transcendent, integerOrFloat(integerDivide, floatDivide)},
		"rem":   {Transcendent, integerDivide},
		"mul24": {Integer, multiply24},
		"mad24": {Integer, multiply24},
		"sad":   {Integer, sumOfDifference},
		"dp2a":  {Integer, dotProduct},
		"dp4a":  {Integer, dotProduct},
		"addc":  {Integer, addWithCarry},
		"subc":  {Integer, addWithCarry},
		"madc":  {Integer, multiplyWithCarry},

		"and":   {Integer, logic},
		"or":    {Integer, logic},
		"xor":   {Integer, logic},
		"not":   {Integer, complement},
		"cnot":  {Integer, logicalNot},
		"lop3":  {Integer, logic3},
		"shl":   {Integer, shiftLeft},
		"shr":   {Integer, shiftRight},
		"shf":   {Integer, funnelShift},
		"popc":  {Integer, countOnes},
		"clz":   {Integer, countLeadingZeros},
		"bfind": {Integer, findHighestBit},
		"fns":   {Integer, findNthSet},
		"brev":  {Integer, reverseBits},
		"bfe":   {Integer, extractField},
		"bfi":   {Integer, insertField},
		"bmsk":  {Integer, fieldMask},
		"szext": {Integer, extendField},
		"prmt":  {Integer, permuteBytes},

		"vadd":     {Integer, scalarVideo},
		"vsub":     {Integer, scalarVideo},
		"vabsdiff": {Integer, scalarVideo},
		"vmin":     {Integer, scalarVideo},
		"vmax":     {Integer, scalarVideo},
		"vshl":     {Integer, scalarVideo},
		"vshr":     {Integer, scalarVideo},
		"vset":     {Integer, scalarVideo},
		"vmad":     {Integer, videoMultiplyAdd},

		"vadd2": {Integer, packedVideo}, "vadd4": {Integer, packedVideo},
		"vsub2": {Integer, packedVideo}, "vsub4": {Integer, packedVideo},
		"vavrg2": {Integer, packedVideo}, "vavrg4": {Integer, packedVideo},
		"vabsdiff2": {Integer, packedVideo}, "vabsdiff4": {Integer, packedVideo},
		"vmin2": {Integer, packedVideo}, "vmin4": {Integer, packedVideo},
		"vmax2": {Integer, packedVideo}, "vmax4": {Integer, packedVideo},
		"vset2": {Integer, packedVideo}, "vset4": {Integer, packedVideo},

		"fma":      {Float, fusedMultiplyAdd},
		"copysign": {Float, copySign},
		"rcp":      {Transcendent, reciprocal},
		"sqrt":     {Transcendent, squareRoot},
		"rsqrt":    {Transcendent, reciprocalRoot},
		"sin":      {Transcendent, approximation},
		"cos":      {Transcendent, approximation},
		"lg2":      {Transcendent, approximation},
		"ex2":      {Transcendent, exponential},
		"tanh":     {Transcendent, hyperbolicTangent},

		"setp":  {Compare, setPredicate},
		"set":   {Compare, setValue},
		"selp":  {Compare, selectByPredicate},
		"slct":  {Compare, selectBySign},
		"testp": {Compare, testFloat},
		"cvt":   {Convert, convert},

		"mov":           {Move, move},
		"cvta":          {Move, convertAddress},
		"isspacep":      {Compare, testSpace},
		"createpolicy":  {Move, createPolicy},
		"ld":            {Memory, load},
		"ldu":           {Memory, load},
		"st":            {Memory, store},
		"atom":          {Memory, atomicOperation},
		"red":           {Memory, atomicOperation},
		"prefetch":      {Memory, prefetch},
		"prefetchu":     {Memory, prefetch},
		"applypriority": {System, cacheAdvice},
		"discard":       {System, cacheAdvice},
		"membar":        {Fence, fence},
		"fence":         {Fence, fence},
		"alloca":        {Integer, allocateOnStack},
		"stacksave":     {Move, saveStack},
		"stackrestore":  {Move, restoreStack},

		"shfl":       {Collective, shuffle},
		"vote":       {Collective, vote},
		"match":      {Collective, match},
		"redux":      {Collective, reduceLanes},
		"elect":      {Collective, elect},
		"activemask": {Collective, activeMask},
		"bar":        {Barrier, blockBarrier},
		"barrier":    {Barrier, blockBarrier},

		"cp":             {Async, copyAsync},
		"mbarrier":       {Async, memoryBarrier},
		"tensormap":      {Async, editTensorMap},
		"mapa":           {Integer, mapAddress},
		"getctarank":     {Integer, rankOfAddress},
		"griddepcontrol": {System, gridDependence},
		"setmaxnreg":     {System, reallocateRegisters},

		"mma":       {Matrix, matrixMultiply},
		"wmma":      {Matrix, warpMatrix},
		"wgmma":     {Matrix, warpgroupMatrix},
		"ldmatrix":  {Memory, loadMatrices},
		"stmatrix":  {Memory, storeMatrices},
		"movmatrix": {Collective, moveMatrix},

		"tex":     {Memory, lookUpTexture},
		"tld4":    {Memory, lookUpTexture},
		"suld":    {Memory, loadSurface},
		"sust":    {Memory, storeSurface},
		"sured":   {Memory, reduceSurface},
		"txq":     {System, queryImage},
		"suq":     {System, queryImage},
		"istypep": {Compare, testOpaque},

		"bra":       {Branch, branch},
		"brx":       {Branch, branchIndexed},
		"call":      {Call, call},
		"ret":       {Return, leave},
		"exit":      {Exit, leave},
		"trap":      {System, trap},
		"brkpt":     {System, trap},
		"nanosleep": {System, sleep},
		"pmevent":   {System, monitorEvent},
	}
}

// unsupported says why each of the manual's other instructions is refused.
var unsupported = map[string]string{
	"multimem":                     "accesses to several GPUs at once",
	"tcgen05 clusterlaunchcontrol": "the instructions of Blackwell and later GPUs",
}

func (b *builder) refuseOpcode() {
	opcode := b.syntax.Opcode
	for opcodes, family := range unsupported {
		if slices.Contains(strings.Fields(opcodes), opcode) {
			b.refuse("%s are not supported", family)
		}
	}
	b.refuse("unknown instruction%s", Nearest(opcode, slices.Sorted(maps.Keys(instructionSet))))
}

// integerOrFloat decodes an opcode that has both kinds of form.
func integerOrFloat(integer, float func(*builder)) func(*builder) {
	return func(b *builder) {
		if !b.nextType().Float() {
			integer(b)
			return
		}
		if b.description.Class == Integer {
			b.description.Class = Float
		}
		float(b)
	}
}

// Sets of types that several instructions take.
var (
	integerTypes = []ptx.Type{ptx.U16, ptx.U32, ptx.U64, ptx.S16, ptx.S32, ptx.S64}
	bitTypes     = []ptx.Type{ptx.B16, ptx.B32, ptx.B64}
	halfTypes    = []ptx.Type{ptx.F16, ptx.F16x2, ptx.BF16, ptx.BF16x2}
	floatTypes   = slices.Concat(halfTypes, []ptx.Type{ptx.F32, ptx.F64})
	scalarTypes  = slices.Concat(integerTypes, bitTypes, []ptx.Type{ptx.F32, ptx.F64})
)
