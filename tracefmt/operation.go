package tracefmt

// Operation is one piece of work that a program gave the GPU, or one of its waits for it.
type Operation struct {
	Kind OperationKind
	Order
	// Launch indexes Reader.Launches, for a KernelLaunch.
	Launch    int `msgpack:"-"`
	Direction CopyDirection
	// From and To are device addresses, and 0 for the host's memory. A memset has only To.
	From, To uint64
	// Bytes is the length of each of Rows rows, which start a pitch apart. No rows stands for one.
	Bytes, Rows, FromPitch, ToPitch uint64
}

// TotalBytes returns how much a copy or memset writes.
func (o *Operation) TotalBytes() uint64 { return o.Bytes * max(o.Rows, 1) }

// Order places an operation among the earlier ones.
type Order struct {
	// Stream is the queue that the operation was put in, or NoStream.
	Stream int
	// After indexes the operations that must end before this one starts. A Writer adds the stream's previous operation
	// and the latest HostWait, so what a Reader gives is a whole dependency graph, in ascending order.
	After []int
}

// NoStream is the stream of operations that only After puts in order.
const NoStream = -1

// OperationKind says what an Operation is.
type OperationKind uint8

// The kinds of operation. Their numbers are stored. Only a KernelLaunch, a Copy and a Memset have work to time.
const (
	KernelLaunch  OperationKind = iota
	SkippedLaunch               // a launch that ran but was not recorded
	Copy                        // between the host's and the device's memory, or within either
	Memset                      // fills device memory
	EventRecord                 // a time that the program can read, which it knows by the operation's index
	HostWait                    // the host waits, so everything later follows it
	Marker                      // only joins dependencies
)

// CopyDirection says where a copy's two ends are.
type CopyDirection uint8

// The directions of a copy. Their numbers are stored.
const (
	HostToDevice CopyDirection = iota
	DeviceToHost
	DeviceToDevice
	HostToHost
)

// Answer is something that a program was told about its GPU, and may have sized its work by.
type Answer struct {
	// Query is ActiveBlocks, ActiveClusters, or the name of a device attribute, such as "MultiProcessorCount".
	Query string
	// Kernel is the entry name that an occupancy query was about, and the sizes are those of its thread blocks.
	// SharedBytes counts both static and dynamic memory.
	Kernel                                         string
	Threads, SharedBytes, Registers, ClusterBlocks int
	Value                                          int64
}

// The occupancy queries.
const (
	ActiveBlocks   = "ActiveBlocks"   // how many thread blocks an SM can hold
	ActiveClusters = "ActiveClusters" // how many clusters the GPU can hold
)
