/* NVTX was once a library, and is now headers alone, in another folder. */
#include <nvtx3/nvToolsExt.h>
