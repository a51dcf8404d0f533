package cuda

type captureMode uint32

type graphMemory struct{}
