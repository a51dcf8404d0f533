/* nvcc's last pass takes CUDA's types from here, and they must be those that its first pass saw. */
#pragma GCC system_header
#include "driver_types.h"
#include_next <builtin_types.h>
