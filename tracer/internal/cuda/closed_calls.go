package cuda

import "strings"

var (
	cublasStatuses   = closedStatuses{notInitialized: 1, invalidValue: 7, executionFailed: 13}
	nameCublasStatus = statusNamer("CUBLAS_STATUS_", map[uint32]string{
		0: "SUCCESS", 1: "NOT_INITIALIZED", 3: "ALLOC_FAILED", 7: "INVALID_VALUE", 8: "ARCH_MISMATCH",
		11: "MAPPING_ERROR", 13: "EXECUTION_FAILED", 14: "INTERNAL_ERROR", 15: "NOT_SUPPORTED", 16: "LICENSE_ERROR",
	})
)

func cublasAPI() *api {
	a := newClosedAPI("cuBLAS", cublasStatuses)
	addSettings[uint64](a, "cublas", "Stream_v2", "FixedPointEmulationMantissaBitCountPointer")
	addSettings[uint32](a, "cublas", "PointerMode_v2", "AtomicsMode", "MathMode", "SmCountTarget", "EmulationStrategy",
		"EmulationSpecialValuesSupport", "FixedPointEmulationMantissaControl", "FixedPointEmulationMantissaBitOffset",
		"FixedPointEmulationMaxMantissaBitCount")
	a.add(calls{
		"cublasCreate_v2":       createClosedHandle,
		"cublasDestroy_v2":      destroyClosedHandle,
		"cublasSetWorkspace_v2": func(c *call, h handle) { settingsOf(c, h) },
		"cublasInit cublasShutdown cublasGetError cublasSetKernelStream": func(*call) {},
		"cublasLoggerConfigure cublasSetLoggerCallback":                  anytime{func(*call) {}},

		"cublasGetVersion_v2":                       anytime{func(c *call, _ handle, out ptr[int32]) { out.set(c, closedVersion(c)) }},
		"cublasGetVersion":                          anytime{func(c *call, out ptr[int32]) { out.set(c, closedVersion(c)) }},
		"cublasGetCudartVersion":                    anytime{func(c *call) int { return c.library.major * 1000 }},
		"cublasGetProperty":                         anytime{getClosedProperty},
		"cublasGetStatusName cublasGetStatusString": nameCublasStatus,

		"cublasSetVector cublasGetVector cublasSetVectorAsync cublasGetVectorAsync":             copyVector[int32],
		"cublasSetMatrix cublasGetMatrix cublasSetMatrixAsync cublasGetMatrixAsync":             copyMatrix[int32],
		"cublasSetVector_64 cublasGetVector_64 cublasSetVectorAsync_64 cublasGetVectorAsync_64": copyVector[int64],
		"cublasSetMatrix_64 cublasGetMatrix_64 cublasSetMatrixAsync_64 cublasGetMatrixAsync_64": copyMatrix[int64],
	})
	return a
}

func copyVector[T int32 | int64](c *call, count, size T, from uint64, fromStep T, to uint64, toStep T, s handle) {
	if fromStep == 1 && toStep == 1 && count > 0 { // one row is a far quicker copy than many
		copyMatrix(c, count, 1, size, from, count, to, count, s)
	} else {
		copyMatrix(c, 1, count, size, from, fromStep, to, toStep, s)
	}
}

// copyMatrix copies columns, whose starts are some elements apart.
func copyMatrix[T int32 | int64](c *call, rows, columns, size T, from uint64, fromStep T, to uint64, toStep T, s handle) {
	require(rows >= 0 && columns >= 0 && size > 0 && fromStep > 0 && toStep > 0, errInvalidValue)
	kind := deviceToHost
	if strings.HasPrefix(c.name, "cublasSet") {
		kind = hostToDevice
	}
	bytes := func(elements T) uint64 { return uint64(elements) * uint64(size) }
	copy2D(c, to, bytes(toStep), from, bytes(fromStep), bytes(rows), uint64(columns), kind, s)
}

func cublasLtAPI() *api {
	a := newClosedAPI("cuBLASLt", cublasStatuses)
	addDescriptors(a, `(Desc|Layout|Preference)Create$`,
		`(Desc|Layout|Preference)(Destroy|SetAttribute|Init_internal)$|Logger|SetCapacity`)
	a.add(calls{
		"cublasLtCreate":                                createClosedHandle,
		"cublasLtDestroy":                               destroyClosedHandle,
		"cublasLtGetVersion":                            anytime{closedVersion},
		"cublasLtGetCudartVersion":                      anytime{func(c *call) int { return c.library.major * 1000 }},
		"cublasLtGetProperty":                           anytime{getClosedProperty},
		"cublasLtGetStatusName cublasLtGetStatusString": nameCublasStatus,
	})
	return a
}

func cudnnAPI() *api {
	a := newClosedAPI("cuDNN", closedStatuses{notInitialized: 1001, invalidValue: 2000, executionFailed: 5000})
	addDescriptors(a, `^cudnnCreate\w+`,
		`^cudnnDestroy\w+|^cudnnSet(\w+Descriptor|Convolution|Callback|FusedOps)|RNNSetClip|VersionCheck$`)
	addSettings[uint64](a, "cudnn", "Stream")
	a.add(calls{
		"cudnnCreate":                  createClosedHandle,
		"cudnnDestroy":                 destroyClosedHandle,
		"cudnnBackendCreateDescriptor": anytime{func(c *call, _ uint32, out ptr[handle]) { createDescriptor(c, out) }},
		"cudnnBackendInitialize cudnnBackendSetAttribute cudnnBackendFinalize cudnnBackendDestroyDescriptor": anytime{
			func(*call) {},
		},
		"cudnnGetVersion":         anytime{closedVersion},
		"cudnnGetCudartVersion":   anytime{func(*call) int { return driverVersion }},
		"cudnnGetProperty":        anytime{getClosedProperty},
		"cudnnGetLastErrorString": anytime{func(c *call, out ptr[byte], room uint64) { setText(c, out, int32(min(room, 1)), "") }},
		"cudnnGetErrorString": statusNamer("CUDNN_STATUS_", map[uint32]string{
			0: "SUCCESS", 1001: "NOT_INITIALIZED", 2000: "BAD_PARAM", 3000: "NOT_SUPPORTED", 4000: "INTERNAL_ERROR",
			5000: "EXECUTION_FAILED",
		}),
	})
	return a
}
