// Graphs built and updated node by node: every kind of node, the queries, clones, updates of an executable graph,
// memory nodes and user objects. Each step prints its status and results.
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstring>

#define SHOW(call) printf("%.70s -> %d\n", #call, int(call))
#define OK(call) if (int status = (call)) printf("%.70s -> %d\n", #call, status)

constexpr int n = 64;
constexpr size_t bytes = n * sizeof(int);
__device__ int table[n];

__global__ void add(int *data, int amount) { data[threadIdx.x] += amount; }
__global__ void multiply(int *data, int factor) { data[threadIdx.x] *= factor; }
__global__ void combine(int *sum, const int *other) { sum[threadIdx.x] += other[threadIdx.x]; }

static int *a, *b, *host;
static cudaStream_t stream;

static void CUDART_CB report(void *label) { printf("host node %s sees %d\n", (const char *)label, host[0]); }

static void run(const char *label, cudaGraphExec_t exec) {
  OK(cudaGraphLaunch(exec, stream));
  OK(cudaStreamSynchronize(stream));
  printf("%s: %d %d\n", label, host[0], host[n - 1]);
}

static cudaKernelNodeParams kernel(void *function, void **arguments, unsigned threads = n) {
  return {function, dim3(1), dim3(threads), 0, arguments, nullptr};
}

static cudaGraphNode_t addKernel(cudaGraph_t graph, cudaGraphNode_t *after, int count, void *f, int *data, int value) {
  void *arguments[] = {&data, &value};
  cudaKernelNodeParams params = kernel(f, arguments);
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddKernelNode(&node, graph, after, count, &params));
  return node;
}

#if CUDART_VERSION >= 13000
#define EDGES(name) name
#else
#define EDGES(name) name##_v2
#endif

// Prints the nodes' types and the edges, by each node's place in the list.
static void describe(const char *label, cudaGraph_t graph) {
  cudaGraphNode_t nodes[32], roots[32], from[32], to[32];
  size_t count = 32, rootCount = 32, edges = 32;
  OK(cudaGraphGetNodes(graph, nodes, &count));
  OK(cudaGraphGetRootNodes(graph, roots, &rootCount));
  OK(EDGES(cudaGraphGetEdges)(graph, from, to, nullptr, &edges));
  auto place = [&](cudaGraphNode_t node) {
    int i = 0;
    while (i < 32 && nodes[i] != node) i++;
    return i;
  };
  printf("%s: types", label);
  for (size_t i = 0; i < count; i++) {
    cudaGraphNodeType type;
    OK(cudaGraphNodeGetType(nodes[i], &type));
    printf(" %d", type);
  }
  printf(", rest null %d, roots", !nodes[count]);
  for (size_t i = 0; i < rootCount; i++) printf(" %d", place(roots[i]));
  printf(", edges");
  for (size_t i = 0; i < edges; i++) printf(" %d>%d", place(from[i]), place(to[i]));
  puts("");
}

static void update(const char *label, cudaGraphExec_t exec, cudaGraph_t graph) {
  cudaGraphExecUpdateResultInfo info = {};
  int status = cudaGraphExecUpdate(exec, graph, &info);
  printf("update, %s: %d, result %d, nodes %d %d\n", label, status, info.result, !!info.errorNode, !!info.errorFromNode);
}

static void diamond() {
  cudaGraph_t graph, clone;
  cudaGraphNode_t fills[2], sides[2], join, sum, copy, print, found;
  OK(cudaGraphCreate(&graph, 0));
  cudaMemsetParams fill = {a, 0, 3, 4, n, 1};
  OK(cudaGraphAddMemsetNode(&fills[0], graph, nullptr, 0, &fill));
  fill = {b, 32, 1, 2, 16, n / 8};
  OK(cudaGraphAddMemsetNode(&fills[1], graph, nullptr, 0, &fill));
  sides[1] = addKernel(graph, &fills[1], 1, (void *)multiply, b, 2);
  sides[0] = addKernel(graph, &fills[0], 1, (void *)add, a, 10);
  OK(cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, host, a, bytes, cudaMemcpyDeviceToHost));
  OK(cudaGraphAddEmptyNode(&join, graph, sides, 2));
  void *both[] = {&a, &b};
  cudaKernelNodeParams params = kernel((void *)combine, both);
  OK(cudaGraphAddKernelNode(&sum, graph, &join, 1, &params));
  OK(EDGES(cudaGraphAddDependencies)(graph, &sum, &copy, nullptr, 1));
  cudaHostNodeParams function = {report, (void *)"first"};
  OK(cudaGraphAddHostNode(&print, graph, &copy, 1, &function));
  describe("diamond", graph);

  OK(cudaGraphKernelNodeGetParams(sides[0], &params));
  printf("kernel: same %d, block %u, amount %d, extra %d\n", params.func == (void *)add, params.blockDim.x,
         *(int *)params.kernelParams[1], !!params.extra);
  cudaMemcpy3DParms box;
  OK(cudaGraphMemcpyNodeGetParams(copy, &box));
  printf("copy: same %d, extent %zu %zu %zu, kind %d, pointer %zu %zu %zu\n", box.srcPtr.ptr == a && box.dstPtr.ptr == host,
         box.extent.width, box.extent.height, box.extent.depth, box.kind, box.srcPtr.pitch, box.srcPtr.xsize,
         box.srcPtr.ysize);
  OK(cudaGraphMemsetNodeGetParams(fills[1], &fill));
  printf("fill: %zu %u %u %zu %zu\n", fill.pitch, fill.value, fill.elementSize, fill.width, fill.height);
  cudaKernelNodeAttrValue value = {};
  value.priority = -1;
  SHOW(cudaGraphKernelNodeSetAttribute(sum, cudaKernelNodeAttributePriority, &value));
  value.priority = 0;
  OK(cudaGraphKernelNodeGetAttribute(sum, cudaKernelNodeAttributePriority, &value));
  printf("priority %d\n", value.priority);

  cudaGraphExec_t exec;
  OK(cudaGraphInstantiate(&exec, graph, 0));
  OK(cudaGraphUpload(exec, stream));
  run("as built", exec);
  int amount = 100;
  void *arguments[] = {&a, &amount};
  params = kernel((void *)add, arguments, n / 2);
  OK(cudaGraphKernelNodeSetParams(sides[0], &params));
  run("graph changed", exec);
  update("arguments", exec, graph);
  run("updated", exec);
  params = kernel((void *)multiply, arguments);
  SHOW(cudaGraphExecKernelNodeSetParams(exec, sides[0], &params));
  fill = {a, 0, 7, 4, n, 1};
  SHOW(cudaGraphExecMemsetNodeSetParams(exec, fills[0], &fill));
  function.userData = (void *)"second";
  SHOW(cudaGraphExecHostNodeSetParams(exec, print, &function));
  run("nodes set", exec);
  unsigned enabled;
  SHOW(cudaGraphNodeSetEnabled(exec, sum, 0));
  SHOW(cudaGraphNodeSetEnabled(exec, print, 0));
  run("sum disabled", exec);
  update("while disabled", exec, graph);
  OK(cudaGraphNodeGetEnabled(exec, sum, &enabled));
  printf("enabled %u\n", enabled);
  OK(cudaGraphNodeSetEnabled(exec, sum, 1));
  SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, copy, host, b, bytes / 2, cudaMemcpyDeviceToHost));
  run("half copied", exec);
  SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, copy, a, b, bytes, cudaMemcpyDeviceToDevice));
  SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, copy, host, b, 0, cudaMemcpyDeviceToHost));
  fill = {b, 32, 1, 2, 16, 2};
  SHOW(cudaGraphExecMemsetNodeSetParams(exec, fills[1], &fill));
  SHOW(cudaGraphExecKernelNodeSetParams(exec, copy, &params));

  OK(cudaGraphClone(&clone, graph));
  describe("clone", clone);
  OK(cudaGraphNodeFindInClone(&found, sides[0], clone));
  SHOW(cudaGraphExecKernelNodeSetParams(exec, found, &params));
  OK(cudaGraphKernelNodeSetParams(found, &params));
  update("function", exec, clone);
  run("from clone", exec);
  SHOW(cudaGraphExecKernelNodeSetParams(exec, sides[0], &params));
  cudaGraphNode_t ends[2];
  OK(cudaGraphNodeFindInClone(&ends[0], copy, clone));
  OK(cudaGraphNodeFindInClone(&ends[1], print, clone));
  OK(EDGES(cudaGraphRemoveDependencies)(clone, &ends[0], &ends[1], nullptr, 1));
  update("edge removed", exec, clone);
  OK(cudaGraphDestroyNode(ends[1]));
  SHOW(cudaGraphNodeFindInClone(&found, print, clone));
  update("node removed", exec, clone);
  addKernel(clone, &ends[0], 1, (void *)add, a, 1);
  update("type changed", exec, clone);
  OK(cudaGraphDestroy(clone));
  OK(cudaGraphDestroy(graph));
  run("graph destroyed", exec);
  OK(cudaGraphExecDestroy(exec));
}

static void childrenAndEvents() {
  cudaGraph_t graph, child, inner;
  cudaGraphNode_t in, nested, record, wait, store, load, first;
  cudaEvent_t event, got;
  OK(cudaEventCreate(&event));
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphCreate(&child, 0));
  first = addKernel(child, nullptr, 0, (void *)add, a, 1);
  addKernel(child, &first, 1, (void *)multiply, a, 3);
  cudaGraphNodeParams params = {cudaGraphNodeTypeMemset};
  params.memset = {a, 0, 5, 4, n, 1};
  OK(EDGES(cudaGraphAddNode)(&in, graph, nullptr, nullptr, 0, &params));
  OK(cudaGraphAddChildGraphNode(&nested, graph, &in, 1, child));
  OK(cudaGraphAddEventRecordNode(&record, graph, &nested, 1, event));
  OK(cudaGraphAddEventWaitNode(&wait, graph, &record, 1, event));
  OK(cudaGraphAddMemcpyNodeToSymbol(&store, graph, &wait, 1, table, a, bytes, 0, cudaMemcpyDeviceToDevice));
  OK(cudaGraphAddMemcpyNodeFromSymbol(&load, graph, &store, 1, host, table, bytes, 0, cudaMemcpyDeviceToHost));
  OK(cudaGraphChildGraphNodeGetGraph(nested, &inner));
  OK(cudaGraphEventRecordNodeGetEvent(record, &got));
  printf("child is a copy %d, same event %d\n", inner != child, got == event);
  describe("parent", graph);
  describe("child", inner);
  cudaGraphExec_t exec;
  cudaGraphInstantiateParams how = {cudaGraphInstantiateFlagUpload | cudaGraphInstantiateFlagUseNodePriority, stream};
  SHOW(cudaGraphInstantiateWithParams(&exec, graph, &how));
  unsigned long long flags;
  OK(cudaGraphExecGetFlags(exec, &flags));
  printf("result %d, flags %llu\n", how.result_out, flags);
  run("nested", exec);
  SHOW(cudaEventQuery(event));
  int amount = 2;
  void *arguments[] = {&a, &amount};
  cudaKernelNodeParams more = kernel((void *)add, arguments);
  OK(cudaGraphKernelNodeSetParams(first, &more));
  SHOW(cudaGraphExecChildGraphNodeSetParams(exec, nested, child));
  params.memset.value = 9;
  SHOW(cudaGraphExecNodeSetParams(exec, in, &params));
  run("child replaced", exec);
  size_t one = 1;
  OK(cudaGraphGetNodes(inner, &first, &one));
  amount = 20;
  SHOW(cudaGraphExecKernelNodeSetParams(exec, first, &more));
  run("child's node set", exec);
  addKernel(child, nullptr, 0, (void *)add, b, 1);
  SHOW(cudaGraphExecChildGraphNodeSetParams(exec, nested, child));
  SHOW(cudaGraphDestroy(inner));

  cudaGraph_t outer;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaMemsetAsync(a, 0, bytes, stream));
  SHOW(cudaGraphLaunch(exec, stream));
  int status = cudaStreamEndCapture(stream, &outer);
  printf("captured launch: %d\n", status);
  if (status == 0) describe("captured launch", outer);
}

static size_t used() {
  size_t value = 0;
  OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &value));
  return value;
}

static void memoryNodes() {
  cudaGraph_t graph, other;
  cudaGraphNode_t allocate, fill, copy, release;
  cudaGraphExec_t exec, second;
  cudaMemAllocNodeParams params = {};
  params.poolProps.allocType = cudaMemAllocationTypePinned;
  params.poolProps.location = {cudaMemLocationTypeDevice, 0};
  params.bytesize = bytes;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &params));
  cudaMemsetParams value = {params.dptr, 0, 42, 4, n, 1};
  OK(cudaGraphAddMemsetNode(&fill, graph, &allocate, 1, &value));
  OK(cudaGraphAddMemcpyNode1D(&copy, graph, &fill, 1, host, params.dptr, bytes, cudaMemcpyDeviceToHost));
  SHOW(cudaGraphClone(&other, graph));
  SHOW(cudaGraphDestroyNode(copy));
  OK(cudaGraphInstantiate(&exec, graph, 0));
  SHOW(cudaGraphInstantiate(&second, graph, 0));
  printf("used before %zu\n", used());
  run("allocated", exec);
  printf("used after %zu\n", used());
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaFree(params.dptr));
  run("again", exec);
  SHOW(cudaFreeAsync(params.dptr, stream));
  OK(cudaGraphExecDestroy(exec));
  OK(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
  run("freeing itself", exec);
  run("freeing itself", exec);
  OK(cudaGraphCreate(&other, 0));
  SHOW(cudaGraphAddMemFreeNode(&release, other, nullptr, 0, a));
  SHOW(cudaGraphAddMemFreeNode(&release, other, nullptr, 0, params.dptr));
  SHOW(cudaGraphAddMemFreeNode(&release, other, nullptr, 0, params.dptr));
  OK(cudaGraphInstantiate(&second, other, 0));
  run("freed by another graph", second);
  printf("used after the free %zu\n", used());
  OK(cudaDeviceGraphMemTrim(0));
  printf("used after the trim %zu\n", used());

  int *scratch;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaMallocAsync(&scratch, bytes, stream));
  OK(cudaMemsetAsync(scratch, 0, bytes, stream));
  add<<<1, n, 0, stream>>>(scratch, 77);
  OK(cudaMemcpyAsync(host, scratch, bytes, cudaMemcpyDeviceToHost, stream));
  OK(cudaFreeAsync(scratch, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  describe("captured memory", graph);
  OK(cudaGraphInstantiate(&exec, graph, 0));
  run("captured memory", exec);
  run("captured memory", exec);
}

// The origin does nothing between the fork and the join, so its own dependency is implied by the other.
static void capturedEdges(int depth) {
  cudaStream_t side;
  cudaEvent_t event;
  cudaGraph_t graph;
  OK(cudaStreamCreate(&side));
  OK(cudaEventCreate(&event));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  add<<<1, n, 0, stream>>>(a, 1);
  OK(cudaEventRecord(event, stream));
  OK(cudaStreamWaitEvent(side, event));
  for (int i = 0; i < depth; i++) add<<<1, n, 0, side>>>(a, 1);
  OK(cudaEventRecord(event, side));
  OK(cudaStreamWaitEvent(stream, event));
  add<<<1, n, 0, stream>>>(a, 1);
  OK(cudaStreamEndCapture(stream, &graph));
  describe("captured fork", graph);
}

static std::atomic<int> destroyed;

// A destructor runs on another thread, some time after the last release.
static void showDestroyed(const char *when, int patience) {
  for (int i = 0; i < patience && !destroyed; i++) usleep(1000);
  printf("destroyed %s: %d\n", when, destroyed.load());
}

static void userObjects() {
  cudaUserObject_t object;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  auto destroy = [](void *) { destroyed++; };
  SHOW(cudaUserObjectCreate(&object, &destroyed, destroy, 1, 0));
  SHOW(cudaUserObjectCreate(&object, &destroyed, destroy, 2, cudaUserObjectNoDestructorSync));
  OK(cudaGraphCreate(&graph, 0));
  addKernel(graph, nullptr, 0, (void *)add, a, 1);
  OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  OK(cudaUserObjectRelease(object, 1));
  OK(cudaGraphInstantiate(&exec, graph, 0));
  OK(cudaGraphDestroy(graph));
  showDestroyed("with the graph", 20);
  OK(cudaGraphExecDestroy(exec));
  showDestroyed("with the executable graph", 2000);
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  OK(cudaMalloc(&a, bytes));
  OK(cudaMalloc(&b, bytes));
  OK(cudaMallocHost(&host, bytes));
  OK(cudaStreamCreate(&stream));
  diamond();
  for (int depth = 0; depth < 3; depth++) capturedEdges(depth);
  memoryNodes();
  userObjects();
  childrenAndEvents();
}
