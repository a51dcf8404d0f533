/* The votes and shuffles without a mask, which Volta removed, for a project that asks for an older GPU. They act on the
   threads that are running together, as they did there. */
#if defined(WARPSIM_BEFORE_VOLTA) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && !defined(WARPSIM_WARP_H)
#define WARPSIM_WARP_H

/* The toolkit still declares these three, so a call takes another name. */
static __device__ __forceinline__ int warpsim_any(int p) { return __any_sync(__activemask(), p); }
static __device__ __forceinline__ int warpsim_all(int p) { return __all_sync(__activemask(), p); }
static __device__ __forceinline__ unsigned warpsim_ballot(int p) { return __ballot_sync(__activemask(), p); }
#define __any(...) warpsim_any(__VA_ARGS__)
#define __all(...) warpsim_all(__VA_ARGS__)
#define __ballot(...) warpsim_ballot(__VA_ARGS__)

/* As templates, these yield to a project's own functions of the same names. */
#define WARPSIM_SHUFFLE(name) \
  template <typename T> static __device__ __forceinline__ T name(T value, int lane, int width = 32) { \
    return name##_sync(__activemask(), value, lane, width); \
  }
WARPSIM_SHUFFLE(__shfl)
WARPSIM_SHUFFLE(__shfl_up)
WARPSIM_SHUFFLE(__shfl_down)
WARPSIM_SHUFFLE(__shfl_xor)
#undef WARPSIM_SHUFFLE

#endif
