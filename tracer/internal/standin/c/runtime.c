// The few calls of libcudart that need nothing from warpsim.
#include <stddef.h>

typedef struct { unsigned x, y, z; } dim3;
struct configuration { dim3 grid, block; size_t shared; void *stream; };

// A launch's arguments are evaluated between the push and the pop, and may launch kernels themselves.
enum { most_nested = 32, missing_configuration = 52 };
static __thread struct configuration pushed[most_nested];
static __thread unsigned depth;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, void *stream) {
  // A ring, as an exception among the arguments leaves an entry that is never popped.
  pushed[depth++ % most_nested] = (struct configuration){grid, block, shared, stream};
  return 0;
}

int __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void **stream) {
  if (depth == 0) return missing_configuration;
  const struct configuration *top = &pushed[--depth % most_nested];
  *grid = top->grid, *block = top->block, *shared = top->shared, *stream = top->stream;
  return 0;
}

struct channels { int x, y, z, w, kind; };

struct channels cudaCreateChannelDesc(int x, int y, int z, int w, int kind) { return (struct channels){x, y, z, w, kind}; }

void __cudaRegisterFatBinaryEnd(void *handle) {}

// This runs at exit, which must not wait for a kernel. A library loaded in the same place later registers anew.
void __cudaUnregisterFatBinary(void *handle) {}
