package cuda

import (
	"strings"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer/internal/channel"
)

func init() {
	runtimeAPI.add(calls{
		"cudaLaunchKernel __cudaLaunchKernel cudaLaunchCooperativeKernel": launchKernel,
		"cudaLaunchKernelExC": launchWithConfig,
	})
}

func launchKernel(c *call, h handle, grid, block dim3, arguments ptr[ptr[byte]], shared uint64, s handle) {
	f, cooperative := c.function(h), strings.Contains(c.name, "Cooperative")
	size := shape{grid: grid.dim(), block: block.dim(), sharedBytes: shared, cooperative: cooperative}
	c.submit(c.stream(s), c.newLaunch(f, size, c.readArguments(f, arguments)))
}

func launchWithConfig(c *call, given ptr[launchConfig], h handle, arguments ptr[ptr[byte]]) {
	f, config := c.function(h), given.get(c)
	c.submitConfigured(config, f, c.readArguments(f, arguments))
}

func (c *call) submitConfigured(config launchConfig, f *function, params []byte) {
	c.submit(c.stream(config.stream), c.newLaunch(f, config.shape(c), params))
	for _, attribute := range config.attributes.list(c, uint64(config.count)) {
		// These events may fire as early as the launch starts or says, and no later than it ends.
		if attribute.id == programmaticEventAttribute || attribute.id == completionEventAttribute {
			recordEvent(c, handle(attribute.value[0])|handle(attribute.value[1])<<32, config.stream, 0)
		}
	}
}

// readArguments gathers a kernel's arguments from a list of pointers to them.
func (c *call) readArguments(f *function, arguments ptr[ptr[byte]]) []byte {
	params := make([]byte, f.kernel.ParamBytes)
	parts := make([]channel.Part, len(f.kernel.Params))
	for i, address := range arguments.list(c, uint64(len(parts))) {
		param := f.kernel.Params[i]
		parts[i] = channel.Part{Address: uint64(address), Data: params[param.Offset:][:param.Bytes]}
	}
	must(c.memory.Gather(parts))
	return params
}

// launchConfig is a cudaLaunchConfig_t. The driver's has the same layout, with 32 bits of sharedBytes.
type launchConfig struct {
	grid, block dim3
	sharedBytes uint64
	stream      handle
	attributes  ptr[launchAttribute]
	count       uint32
}

type launchAttribute struct {
	id, _ int32
	value attributeValue
}

type attributeValue [16]uint32

// The attributes of launches and streams.
const (
	accessPolicyAttribute      = 1
	cooperativeAttribute       = 2
	synchronizationAttribute   = 3
	clusterAttribute           = 4
	programmaticEventAttribute = 7
	priorityAttribute          = 8
	domainMapAttribute         = 9
	domainAttribute            = 10
	completionEventAttribute   = 12
	deviceUpdatableAttribute   = 13
	lastAttribute              = 16
)

func (config launchConfig) shape(c *call) shape {
	s := shape{grid: config.grid.dim(), block: config.block.dim(), sharedBytes: config.sharedBytes}
	for _, attribute := range config.attributes.list(c, uint64(config.count)) {
		c.applyAttribute(&s, attribute)
	}
	return s
}

// applyAttribute heeds the attributes that can change a result. The others allow or hint at a faster schedule.
func (c *call) applyAttribute(s *shape, attribute launchAttribute) {
	require(attribute.id >= 0 && attribute.id <= lastAttribute, errInvalidValue)
	switch attribute.id {
	case cooperativeAttribute:
		s.cooperative = attribute.value[0] != 0
	case clusterAttribute:
		s.cluster = dim3(attribute.value[:3]).dim()
	case accessPolicyAttribute:
		c.warnOfAccessPolicy()
	case deviceUpdatableAttribute:
		if attribute.value[0] != 0 {
			c.warn("%s: cudaLaunchAttributeDeviceUpdatableKernelNode is not supported", c.name)
			fail(errNotSupported)
		}
	}
}

// shape is all of a launch but its kernel and arguments. A zero cluster means none.
type shape struct {
	grid, block, cluster functional.Dim
	sharedBytes          uint64
	cooperative          bool
}
