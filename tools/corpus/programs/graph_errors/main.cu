// Misuse of graphs: bad flags and handles, foreign and repeated dependencies, and a cycle.
#include <cstdio>

#define SHOW(call) printf("%.80s -> %d\n", #call, int(call))

#if CUDART_VERSION >= 13000
#define EDGES(name) name
#else
#define EDGES(name) name##_v2
#endif

int main() {
  cudaStream_t apart;
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  cudaGraph_t graph, second;
  cudaGraphNode_t a, b, foreign, node, twice[2];
  cudaGraphExec_t exec;
  SHOW(cudaGraphCreate(&graph, 1));
  cudaGraphCreate(&graph, 0);
  cudaGraphCreate(&second, 0);
  SHOW(cudaGraphInstantiate(&exec, graph, 0));
  SHOW(cudaGraphLaunch(exec, apart));
  SHOW(cudaGraphInstantiate(&exec, graph, 64));
  SHOW(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagUpload));
  SHOW(cudaGraphInstantiate(&exec, nullptr, 0));
  SHOW(cudaGraphLaunch(nullptr, apart));
  cudaGraphAddEmptyNode(&a, graph, nullptr, 0);
  cudaGraphAddEmptyNode(&b, graph, &a, 1);
  cudaGraphAddEmptyNode(&foreign, second, nullptr, 0);
  twice[0] = twice[1] = a;
  SHOW(cudaGraphAddEmptyNode(&node, graph, twice, 2));
  SHOW(cudaGraphAddEmptyNode(&node, graph, &foreign, 1));
  SHOW(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
  SHOW(EDGES(cudaGraphAddDependencies)(graph, &a, &b, nullptr, 1));
  SHOW(EDGES(cudaGraphAddDependencies)(graph, &a, &a, nullptr, 1));
  SHOW(EDGES(cudaGraphRemoveDependencies)(graph, &b, &a, nullptr, 1));
  SHOW(EDGES(cudaGraphAddDependencies)(graph, &b, &a, nullptr, 1));
  cudaGraphInstantiateParams how = {};
  SHOW(cudaGraphInstantiateWithParams(&exec, graph, &how));
  printf("a cycle: result %d\n", how.result_out);
}
