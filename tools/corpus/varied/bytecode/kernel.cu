// Each thread interprets its own bytecode on a stack in local memory: a divergent switch.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void interpret(int length, const unsigned char *code, unsigned *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x, top = 0;
  unsigned stack[16], a = i;
  for (int k = 0; k < 16; k++) stack[k] = k * i;
  for (int pc = 0; pc < length; pc++) {
    int op = code[pc * n + i];
    switch (op & 7) {
      case 0: stack[++top & 15] = a; break;
      case 1: a += stack[top-- & 15]; break;
      case 2: a *= op | 1; break;
      case 3: a ^= a >> (op >> 3); break;
      case 4: a = __brev(a); break;
      case 5: a = max(a, stack[top & 15]); break;
      case 6: a += a % (op + 1); break;
      default: a -= __popc(a);
    }
  }
  out[i] = a;
}
