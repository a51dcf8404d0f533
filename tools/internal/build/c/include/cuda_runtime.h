/* Stands in front of the toolkit's header under `warpsim build`. */
#pragma GCC system_header
#ifndef __CUDA_RUNTIME_H__
#include "driver_types.h"
#endif
#include_next <cuda_runtime.h>
#include "warpsim_runtime.h"
#include "warpsim_warp.h"
