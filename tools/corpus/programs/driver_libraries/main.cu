// The driver API beside the runtime: contexts, libraries, linked PTX, bad code, entry points and a tensor map.
#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <initializer_list>

#define SHOW(call) printf("%.80s -> %d\n", #call, int(call))
#define OK(call) if (int status = (call)) printf("%.80s -> %d\n", #call, status)
#define HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"

static const char caller[] = HEADER R"(
.extern .func (.param .b32 result) triple(.param .b32 value);
.visible .entry apply(.param .u64 data) {
  .reg .b32 %v; .reg .b64 %p; .param .b32 in; .param .b32 out;
  ld.param.u64 %p, [data]; ld.u32 %v, [%p]; st.param.b32 [in], %v;
  call (out), triple, (in);
  ld.param.b32 %v, [out]; st.u32 [%p], %v; ret;
})";
static const char callee[] = HEADER R"(
.visible .func (.param .b32 result) triple(.param .b32 value) {
  .reg .b32 %v; ld.param.b32 %v, [value]; mul.lo.u32 %v, %v, 3; st.param.b32 [result], %v; ret;
})";
static const char counter[] = HEADER R"(
.visible .global .u32 total = 5;
.visible .global .attribute(.managed) .u32 shown = 6;
.visible .const .u32 step = 2;
.visible .entry count(.param .u32 times) .maxntid 256 {
  .reg .b32 %v, %s; ld.param.u32 %v, [times]; ld.const.u32 %s, [step]; mul.lo.u32 %v, %v, %s;
  red.global.add.u32 [total], %v; st.global.u32 [shown], %v; ret;
})";
static const char misspelt[] = HEADER ".visible .entry broken() { .reg .b32 %v; mvo.b32 %v, 1; ret; }";

__global__ void negate(int *data) { *data = -*data; }

// Loads an 8 by 4 tile, and writes it out.
__global__ void loadTile(const __grid_constant__ CUtensorMap map, int *out) {
  __shared__ alignas(128) int tile[32];
  __shared__ unsigned long long barrier;
  unsigned to = __cvta_generic_to_shared(tile), at = __cvta_generic_to_shared(&barrier);
  asm volatile("{ .reg .pred done; mbarrier.init.shared.b64 [%1], 1; fence.proxy.async;\n"
               "mbarrier.arrive.expect_tx.shared.b64 _, [%1], 128;\n"
               "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%2, {4, 2}], [%1];\n"
               "again: mbarrier.try_wait.parity.shared.b64 done, [%1], 0; @!done bra again; }"
               :: "r"(to), "r"(at), "l"(&map) : "memory");
  for (int i = 0; i < 32; i++) out[i] = tile[i];
}

static int read(CUdeviceptr address) {
  int value = 0;
  OK(cuMemcpyDtoH(&value, address, 4));
  return value;
}

static void contexts() {
  CUcontext primary, first, second, now;
  CUdeviceptr memory, kept;
  unsigned flags;
  int active;
  SHOW(cuCtxGetCurrent(&now));
  SHOW(cuInit(1));
  OK(cuInit(0));
  SHOW(cuMemAlloc(&memory, 4));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxPopCurrent(&now));
  SHOW(cuDevicePrimaryCtxRelease(0));
  OK(cuDevicePrimaryCtxRetain(&primary, 0));
  OK(cuCtxGetCurrent(&now));
  OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
  printf("retained: current %d, flags %u, active %d\n", !!now, flags, active);
  SHOW(cuCtxDestroy(primary));
#if CUDA_VERSION >= 13000
  OK(cuCtxCreate(&first, nullptr, CU_CTX_SCHED_YIELD, 0));
  OK(cuMemAlloc(&kept, 4));
  OK(cuCtxCreate(&second, nullptr, 0, 0));
#else
  OK(cuCtxCreate(&first, CU_CTX_SCHED_YIELD, 0));
  OK(cuMemAlloc(&kept, 4));
  OK(cuCtxCreate(&second, 0, 0));
#endif
  OK(cudaMalloc((void **)&memory, 4));
  OK(cuPointerGetAttribute(&now, CU_POINTER_ATTRIBUTE_CONTEXT, memory));
  printf("the runtime uses the current context %d\n", now == second);
  OK(cuCtxDestroy(second));
  OK(cuCtxGetCurrent(&now));
  OK(cuCtxGetFlags(&flags));
  printf("back in the first %d, flags %u\n", now == first, flags);
  SHOW(cuMemsetD32(memory, 1, 1));
  SHOW(cuMemsetD32(kept, 1, 1));
  OK(cuCtxDestroy(first));
  OK(cudaFree(nullptr));
  OK(cuCtxGetCurrent(&now));
  printf("the runtime makes the primary context current %d\n", now == primary);
}

static void linking(CUdeviceptr data) {
  char errors[1024] = "", info[1024];
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_INFO_LOG_BUFFER,
                            CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES};
  CUlinkState link;
  CUmodule module;
  CUfunction apply;
  void *image;
  for (int inputs : {1, 2, 3}) {
    void *values[] = {errors, (void *)sizeof errors, info, (void *)sizeof info};
    errors[0] = 0;
    OK(cuLinkCreate(4, options, values, &link));
    int added = 0;
    for (int i = 0; i < inputs; i++) {
      const char *text = i ? callee : caller;
      added = cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)text, strlen(text) + 1, "part.ptx", 0, nullptr, nullptr);
    }
    int status = added ? added : cuLinkComplete(link, &image, nullptr);
    printf("%d inputs: added %d, linked %d, the log names triple %d\n", inputs, added, status, !!strstr(errors, "triple"));
    if (inputs == 2) OK(cuModuleLoadData(&module, image));
    OK(cuLinkDestroy(link));
  }
  OK(cuModuleGetFunction(&apply, module, "apply"));
  OK(cuMemsetD32(data, 14, 1));
  void *arguments[] = {&data};
  OK(cuLaunchKernel(apply, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  printf("linked: %d\n", read(data));
  SHOW(cuLaunchKernel(apply, 1, 1, 1, 2000, 1, 1, 0, nullptr, arguments, nullptr));
  SHOW(cuLaunchKernel(apply, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  SHOW(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  CUdeviceptr packed[4] = {data};
  for (size_t size : {4, 8, 32}) {
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    CUgraph graph;
    CUgraphNode node;
    CUDA_KERNEL_NODE_PARAMS params = {apply, 1, 1, 1, 1, 1, 1, 0, nullptr, extra};
    OK(cuGraphCreate(&graph, 0));
    printf("a buffer of %zu bytes: %d\n", size, cuGraphAddKernelNode(&node, graph, nullptr, 0, &params));
    if (size != 8) continue;
    CUgraphExec exec;
    OK(cuGraphInstantiate(&exec, graph, 0));
    OK(cuGraphLaunch(exec, nullptr));
    printf("from a graph: %d\n", read(data));
  }
  OK(cuModuleUnload(module));

  void *values[] = {errors, (void *)sizeof errors};
  SHOW(cuModuleLoadDataEx(&module, misspelt, 2, options, values));
  printf("the log names the instruction %d\n", !!strstr(errors, "mvo"));
  SHOW(cuModuleLoadData(&module, caller));
  SHOW(cuModuleLoadData(&module, "no code at all"));
  SHOW(cuModuleLoadData(&module, nullptr));
  SHOW(cuModuleLoad(&module, "no such file.ptx"));
}

static size_t sharedFor(int threads) { return threads * 160; }

static void libraries(CUdeviceptr data) {
  CUlibrary library;
  CUkernel kernel;
  CUfunction function;
  CUdeviceptr total, shown, step;
  size_t size;
  unsigned times = 10, kernels;
  void *arguments[] = {&times};
  OK(cuLibraryLoadData(&library, counter, nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(cuLibraryGetKernel(&kernel, library, "missing"));
  OK(cuLibraryGetKernel(&kernel, library, "count"));
  OK(cuLibraryGetKernelCount(&kernels, library));
  OK(cuKernelGetFunction(&function, kernel));
  SHOW(cuLibraryGetManaged(&shown, &size, library, "total"));
  OK(cuLibraryGetManaged(&shown, &size, library, "shown"));
  OK(cuLibraryGetGlobal(&total, &size, library, "total"));
  OK(cuLibraryGetGlobal(&step, nullptr, library, "step"));
  OK(cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 4, 1, 1, 0, nullptr, arguments, nullptr));
  OK(cuMemsetD32(step, 100, 1));
  CUlaunchConfig config = {2, 1, 1, 1, 1, 1};
  OK(cuLaunchKernelEx(&config, function, arguments, nullptr));
  OK(cudaLaunchKernel((const void *)kernel, 1, 1, arguments));
  OK(cuCtxSynchronize());
  printf("%u kernel, total %d, managed %d, attributes", kernels, read(total), *(int *)shown);
  for (int id : {0, 1, 2, 3, 5, 6, 8, 9, 10}) {
    int value;
    OK(cuFuncGetAttribute(&value, CUfunction_attribute(id), function));
    printf(" %d", value);
  }
  int grid, block;
  OK(cuOccupancyMaxPotentialBlockSize(&grid, &block, function, nullptr, 0, 0));
  printf("\nbest launch %d x %d", grid, block);
  OK(cuOccupancyMaxPotentialBlockSize(&grid, &block, function, sharedFor, 0, 200));
  printf(", with shared memory %d x %d\n", grid, block);
  OK(cuLibraryUnload(library));

  OK(cudaGetFuncBySymbol(&function, (const void *)negate));
  void *pointer[] = {&data};
  OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, pointer, nullptr));
  printf("the runtime's kernel: %d\n", read(data));
}

static void lookUp(const char *name, int version, int flags, const char *expected) {
  void *function = nullptr;
  CUdriverProcAddressQueryResult result = CUdriverProcAddressQueryResult(3);
  int status = cuGetProcAddress(name, &function, version, flags, &result);
  printf("%s in %d: %d, result %d, found %d, is %s %d\n", name, version, status, result, !!function, expected,
         function == dlsym(RTLD_DEFAULT, expected));
}

static void tensorMap() {
  decltype(&cuTensorMapEncodeTiled) encode;
  cudaDriverEntryPointQueryResult result;
  SHOW(cudaGetDriverEntryPointByVersion("cuNothing", (void **)&encode, 12000, cudaEnableDefault, &result));
  OK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000, cudaEnableDefault, &result));
  int *matrix;
  OK(cudaMallocManaged(&matrix, 1024 * sizeof(int)));
  for (int i = 0; i < 512; i++) matrix[i] = i;
  CUtensorMap map;
  cuuint64_t sizes[] = {16, 16}, strides[] = {64};
  cuuint32_t box[] = {8, 4}, steps[] = {1, 1};
  for (int offset : {1, 0})
    printf("a tensor at offset %d: %d\n", offset,
           encode(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, matrix + offset, sizes, strides, box, steps,
                  CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                  CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  loadTile<<<1, 1>>>(map, matrix + 512);
  OK(cuTensorMapReplaceAddress(&map, matrix + 256));
  loadTile<<<1, 1>>>(map, matrix + 544);
  OK(cudaDeviceSynchronize());
  printf("tiles: %d to %d, %d to %d\n", matrix[512], matrix[543], matrix[544], matrix[575]);
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  contexts();
  CUdeviceptr data;
  OK(cuMemAlloc(&data, 4));
  linking(data);
  libraries(data);
  lookUp("cuMemAlloc", 12000, 0, "cuMemAlloc_v2");
  lookUp("cuMemAlloc_v2", 12000, 0, "cuMemAlloc_v2");
  lookUp("cuMemcpyHtoD", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, "cuMemcpyHtoD_v2_ptds");
  lookUp("cuCtxCreate", 11040, 0, "cuCtxCreate_v3");
  lookUp("cuCtxCreate", 13000, 0, "cuCtxCreate_v4");
  lookUp("cuGraphInstantiate", 12000, 0, "cuGraphInstantiate_v2");
  lookUp("cuLibraryLoadData", 11000, 0, "cuLibraryLoadData");
  lookUp("cuInit", 99000, 0, "cuInit");
  lookUp("cuInit", 12000, 9, "cuInit");
  tensorMap();
  for (int code : {0, 1, 2, 3, 9, 100, 101, 200, 201, 209, 218, 301, 400, 401, 500, 600, 700, 701, 709, 719, 801, 900}) {
    const char *name = "", *text = "";
    int status = cuGetErrorName(CUresult(code), &name);
    cuGetErrorString(CUresult(code), &text);
    printf("%d: %d %s: %s\n", code, status, name ? name : "null", text ? text : "null");
  }
}
