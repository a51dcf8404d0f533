// Two rounds of pointer jumping over random nodes of 64 bits: dependent gathers past the L1.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void jump(const uint2 *nodes, uint2 *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  uint2 node = nodes[i];
  for (int hop = 0; hop < 2; hop++) {
    uint2 parent = nodes[node.x];
    node = {parent.x, node.y + parent.y};
  }
  out[i] = node;
}
