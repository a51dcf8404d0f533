/* Stands in front of the toolkit's header under `warpsim build`. */
#pragma GCC system_header
#include "driver_types.h"
#include_next <cuda_runtime_api.h>
#include "warpsim_runtime.h"
