// Conditional nodes of graphs: if and else, switch, and a captured while loop with an if inside it. Kernels set the
// conditions, which start each launch at their defaults.
#include <cstdio>
#include <initializer_list>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__managed__ int value, steps, odd, chosen;

__global__ void choose(cudaGraphConditionalHandle condition, int divisor) { cudaGraphSetConditional(condition, value % divisor); }
__global__ void note(int digit) { chosen = 10 * chosen + digit; }
__global__ void triple() { value = 3 * value + 1, odd++; }
__global__ void halve(cudaGraphConditionalHandle loop) {
  value /= 2, steps++;
  if (value == 1) cudaGraphSetConditional(loop, 0);
}

cudaStream_t outer, inner;

// Adds a conditional node to the graph that a stream is capturing, after a kernel that sets it if there is a divisor.
cudaGraph_t *conditional(cudaStream_t stream, cudaGraphConditionalNodeType type, unsigned size, int divisor,
                         cudaGraphConditionalHandle *condition) {
  cudaStreamCaptureStatus status;
  cudaGraph_t graph;
  const cudaGraphNode_t *before;
  size_t count;
  cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph);
  cudaGraphConditionalHandleCreate(condition, graph, 1, cudaGraphCondAssignDefault);
  if (divisor) choose<<<1, 1, 0, stream>>>(*condition, divisor);
  cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
  params.conditional.handle = *condition, params.conditional.type = type, params.conditional.size = size;
  cudaGraphNode_t node;
#if CUDART_VERSION >= 13000
  cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &before, nullptr, &count);
  cudaGraphAddNode(&node, graph, before, nullptr, count, &params);
  cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies);
#else
  cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &before, &count);
  cudaGraphAddNode(&node, graph, before, count, &params);
  cudaStreamUpdateCaptureDependencies(stream, &node, 1, cudaStreamSetCaptureDependencies);
#endif
  SHOW(cudaGetLastError());
  return params.conditional.phGraph_out;
}

template <class Work> void fill(cudaStream_t stream, cudaGraph_t body, Work work) {
  cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeRelaxed);
  work();
  cudaStreamEndCapture(stream, nullptr);
}

int main() {
  cudaStream_t top;
  for (cudaStream_t *stream : {&top, &outer, &inner}) cudaStreamCreate(stream);
  cudaGraph_t graph, copy;
  cudaGraphCreate(&graph, 0);
  fill(top, graph, [&] {
    cudaGraphConditionalHandle either, which, loop, isOdd;
    cudaGraph_t *bodies = conditional(top, cudaGraphCondTypeIf, 2, 2, &either);
    for (int i = 0; i < 2; i++) fill(outer, bodies[i], [&] { note<<<1, 1, 0, outer>>>(1 + i); });
    bodies = conditional(top, cudaGraphCondTypeSwitch, 3, 4, &which);
    for (int i = 0; i < 3; i++) fill(outer, bodies[i], [&] { note<<<1, 1, 0, outer>>>(5 + i); });
    fill(outer, *conditional(top, cudaGraphCondTypeWhile, 1, 0, &loop), [&] {
      fill(inner, *conditional(outer, cudaGraphCondTypeIf, 1, 2, &isOdd), [&] { triple<<<1, 1, 0, inner>>>(); });
      halve<<<1, 1, 0, outer>>>(loop);
    });
    note<<<1, 1, 0, top>>>(9);
  });
  cudaGraphExec_t executable;
  SHOW(cudaGraphInstantiate(&executable, graph));
  for (int start : {27, 6, 16, 9}) {
    value = start, steps = odd = chosen = 0;
    cudaGraphLaunch(executable, top);
    SHOW(cudaStreamSynchronize(top));
    printf("from %d: chose %d, reached %d in %d steps, %d odd\n", start, chosen, value, steps, odd);
  }
  SHOW(cudaGraphClone(&copy, graph));
  SHOW(cudaGraphExecDestroy(executable));
  SHOW(cudaGraphDestroy(graph));
}
