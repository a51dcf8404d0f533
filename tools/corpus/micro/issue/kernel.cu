// One SM: instructions of two pipes in turn, then an outer product, whose factors are all different registers.
// nvcc -arch=sm_90 -ptx kernel.cu
#define KERNEL extern "C" __global__ void
KERNEL ffma_shift(unsigned *out, int trips, float y, unsigned v) {
  __shared__ float4 s[8];
  unsigned at = __cvta_generic_to_shared(s + threadIdx.x / 4 % 8), u[8];
  float x[8], z[4], sum = 0;
  double d[4];
  s[threadIdx.x % 8] = make_float4(0, 0, 0, 0);
  for (int j = 0; j < 8; j++) x[j] = z[j % 4] = d[j % 4] = u[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++) {
    x[0 % 8] = __fmaf_rn(x[0 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[0 % 4]) : "r"(v));
    x[1 % 8] = __fmaf_rn(x[1 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[1 % 4]) : "r"(v));
    x[2 % 8] = __fmaf_rn(x[2 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[2 % 4]) : "r"(v));
    x[3 % 8] = __fmaf_rn(x[3 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[3 % 4]) : "r"(v));
    x[4 % 8] = __fmaf_rn(x[4 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[4 % 4]) : "r"(v));
    x[5 % 8] = __fmaf_rn(x[5 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[5 % 4]) : "r"(v));
    x[6 % 8] = __fmaf_rn(x[6 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[6 % 4]) : "r"(v));
    x[7 % 8] = __fmaf_rn(x[7 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[7 % 4]) : "r"(v));
    x[8 % 8] = __fmaf_rn(x[8 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[8 % 4]) : "r"(v));
    x[9 % 8] = __fmaf_rn(x[9 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[9 % 4]) : "r"(v));
    x[10 % 8] = __fmaf_rn(x[10 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[10 % 4]) : "r"(v));
    x[11 % 8] = __fmaf_rn(x[11 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[11 % 4]) : "r"(v));
    x[12 % 8] = __fmaf_rn(x[12 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[12 % 4]) : "r"(v));
    x[13 % 8] = __fmaf_rn(x[13 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[13 % 4]) : "r"(v));
    x[14 % 8] = __fmaf_rn(x[14 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[14 % 4]) : "r"(v));
    x[15 % 8] = __fmaf_rn(x[15 % 8], y, y);
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[15 % 4]) : "r"(v));
  }
  for (int j = 0; j < 8; j++) sum += x[j] + z[j % 4] + d[j % 4] + u[j];
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1 + (sum == 0.5f);
}
KERNEL ffma_imad(unsigned *out, int trips, float y, unsigned v) {
  __shared__ float4 s[8];
  unsigned at = __cvta_generic_to_shared(s + threadIdx.x / 4 % 8), u[8];
  float x[8], z[4], sum = 0;
  double d[4];
  s[threadIdx.x % 8] = make_float4(0, 0, 0, 0);
  for (int j = 0; j < 8; j++) x[j] = z[j % 4] = d[j % 4] = u[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++) {
    x[0 % 8] = __fmaf_rn(x[0 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[0 % 4 + 4]) : "r"(v));
    x[1 % 8] = __fmaf_rn(x[1 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[1 % 4 + 4]) : "r"(v));
    x[2 % 8] = __fmaf_rn(x[2 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[2 % 4 + 4]) : "r"(v));
    x[3 % 8] = __fmaf_rn(x[3 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[3 % 4 + 4]) : "r"(v));
    x[4 % 8] = __fmaf_rn(x[4 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[4 % 4 + 4]) : "r"(v));
    x[5 % 8] = __fmaf_rn(x[5 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[5 % 4 + 4]) : "r"(v));
    x[6 % 8] = __fmaf_rn(x[6 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[6 % 4 + 4]) : "r"(v));
    x[7 % 8] = __fmaf_rn(x[7 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[7 % 4 + 4]) : "r"(v));
    x[8 % 8] = __fmaf_rn(x[8 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[8 % 4 + 4]) : "r"(v));
    x[9 % 8] = __fmaf_rn(x[9 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[9 % 4 + 4]) : "r"(v));
    x[10 % 8] = __fmaf_rn(x[10 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[10 % 4 + 4]) : "r"(v));
    x[11 % 8] = __fmaf_rn(x[11 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[11 % 4 + 4]) : "r"(v));
    x[12 % 8] = __fmaf_rn(x[12 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[12 % 4 + 4]) : "r"(v));
    x[13 % 8] = __fmaf_rn(x[13 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[13 % 4 + 4]) : "r"(v));
    x[14 % 8] = __fmaf_rn(x[14 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[14 % 4 + 4]) : "r"(v));
    x[15 % 8] = __fmaf_rn(x[15 % 8], y, y);
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[15 % 4 + 4]) : "r"(v));
  }
  for (int j = 0; j < 8; j++) sum += x[j] + z[j % 4] + d[j % 4] + u[j];
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1 + (sum == 0.5f);
}
KERNEL shift_imad(unsigned *out, int trips, float y, unsigned v) {
  __shared__ float4 s[8];
  unsigned at = __cvta_generic_to_shared(s + threadIdx.x / 4 % 8), u[8];
  float x[8], z[4], sum = 0;
  double d[4];
  s[threadIdx.x % 8] = make_float4(0, 0, 0, 0);
  for (int j = 0; j < 8; j++) x[j] = z[j % 4] = d[j % 4] = u[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++) {
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[0 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[0 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[1 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[1 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[2 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[2 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[3 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[3 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[4 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[4 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[5 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[5 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[6 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[6 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[7 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[7 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[8 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[8 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[9 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[9 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[10 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[10 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[11 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[11 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[12 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[12 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[13 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[13 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[14 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[14 % 4 + 4]) : "r"(v));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[15 % 4]) : "r"(v));
    asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[15 % 4 + 4]) : "r"(v));
  }
  for (int j = 0; j < 8; j++) sum += x[j] + z[j % 4] + d[j % 4] + u[j];
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1 + (sum == 0.5f);
}
KERNEL shift_dfma(unsigned *out, int trips, float y, unsigned v) {
  __shared__ float4 s[8];
  unsigned at = __cvta_generic_to_shared(s + threadIdx.x / 4 % 8), u[8];
  float x[8], z[4], sum = 0;
  double d[4];
  s[threadIdx.x % 8] = make_float4(0, 0, 0, 0);
  for (int j = 0; j < 8; j++) x[j] = z[j % 4] = d[j % 4] = u[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++) {
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[0 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[0 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[1 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[1 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[2 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[2 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[3 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[3 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[4 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[4 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[5 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[5 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[6 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[6 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[7 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[7 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[8 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[8 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[9 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[9 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[10 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[10 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[11 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[11 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[12 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[12 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[13 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[13 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[14 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[14 % 4]) : "d"((double)y));
    asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[15 % 4]) : "r"(v));
    asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[15 % 4]) : "d"((double)y));
  }
  for (int j = 0; j < 8; j++) sum += x[j] + z[j % 4] + d[j % 4] + u[j];
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1 + (sum == 0.5f);
}
KERNEL ffma_ex2(unsigned *out, int trips, float y, unsigned v) {
  __shared__ float4 s[8];
  unsigned at = __cvta_generic_to_shared(s + threadIdx.x / 4 % 8), u[8];
  float x[8], z[4], sum = 0;
  double d[4];
  s[threadIdx.x % 8] = make_float4(0, 0, 0, 0);
  for (int j = 0; j < 8; j++) x[j] = z[j % 4] = d[j % 4] = u[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++) {
    x[0 % 8] = __fmaf_rn(x[0 % 8], y, y);
    x[1 % 8] = __fmaf_rn(x[1 % 8], y, y);
    x[2 % 8] = __fmaf_rn(x[2 % 8], y, y);
    x[3 % 8] = __fmaf_rn(x[3 % 8], y, y);
    x[4 % 8] = __fmaf_rn(x[4 % 8], y, y);
    x[5 % 8] = __fmaf_rn(x[5 % 8], y, y);
    x[6 % 8] = __fmaf_rn(x[6 % 8], y, y);
    asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(z[0 % 4]));
    x[7 % 8] = __fmaf_rn(x[7 % 8], y, y);
    x[8 % 8] = __fmaf_rn(x[8 % 8], y, y);
    x[9 % 8] = __fmaf_rn(x[9 % 8], y, y);
    x[10 % 8] = __fmaf_rn(x[10 % 8], y, y);
    x[11 % 8] = __fmaf_rn(x[11 % 8], y, y);
    x[12 % 8] = __fmaf_rn(x[12 % 8], y, y);
    x[13 % 8] = __fmaf_rn(x[13 % 8], y, y);
    asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(z[1 % 4]));
    x[14 % 8] = __fmaf_rn(x[14 % 8], y, y);
    x[15 % 8] = __fmaf_rn(x[15 % 8], y, y);
    x[16 % 8] = __fmaf_rn(x[16 % 8], y, y);
    x[17 % 8] = __fmaf_rn(x[17 % 8], y, y);
    x[18 % 8] = __fmaf_rn(x[18 % 8], y, y);
    x[19 % 8] = __fmaf_rn(x[19 % 8], y, y);
    x[20 % 8] = __fmaf_rn(x[20 % 8], y, y);
    asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(z[2 % 4]));
    x[21 % 8] = __fmaf_rn(x[21 % 8], y, y);
    x[22 % 8] = __fmaf_rn(x[22 % 8], y, y);
    x[23 % 8] = __fmaf_rn(x[23 % 8], y, y);
    x[24 % 8] = __fmaf_rn(x[24 % 8], y, y);
    x[25 % 8] = __fmaf_rn(x[25 % 8], y, y);
    x[26 % 8] = __fmaf_rn(x[26 % 8], y, y);
    x[27 % 8] = __fmaf_rn(x[27 % 8], y, y);
    asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(z[3 % 4]));
  }
  for (int j = 0; j < 8; j++) sum += x[j] + z[j % 4] + d[j % 4] + u[j];
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1 + (sum == 0.5f);
}
KERNEL ffma_then_ex2(unsigned *out, int trips, float y, unsigned v) {
  __shared__ float4 s[8];
  unsigned at = __cvta_generic_to_shared(s + threadIdx.x / 4 % 8), u[8];
  float x[8], z[4], sum = 0;
  double d[4];
  s[threadIdx.x % 8] = make_float4(0, 0, 0, 0);
  for (int j = 0; j < 8; j++) x[j] = z[j % 4] = d[j % 4] = u[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++) {
    x[0 % 8] = __fmaf_rn(x[0 % 8], y, y);
    x[1 % 8] = __fmaf_rn(x[1 % 8], y, y);
    x[2 % 8] = __fmaf_rn(x[2 % 8], y, y);
    x[3 % 8] = __fmaf_rn(x[3 % 8], y, y);
    x[4 % 8] = __fmaf_rn(x[4 % 8], y, y);
    x[5 % 8] = __fmaf_rn(x[5 % 8], y, y);
    x[6 % 8] = __fmaf_rn(x[6 % 8], y, y);
    x[7 % 8] = __fmaf_rn(x[7 % 8], y, y);
    x[8 % 8] = __fmaf_rn(x[8 % 8], y, y);
    x[9 % 8] = __fmaf_rn(x[9 % 8], y, y);
    x[10 % 8] = __fmaf_rn(x[10 % 8], y, y);
    x[11 % 8] = __fmaf_rn(x[11 % 8], y, y);
    x[12 % 8] = __fmaf_rn(x[12 % 8], y, y);
    x[13 % 8] = __fmaf_rn(x[13 % 8], y, y);
    x[14 % 8] = __fmaf_rn(x[14 % 8], y, y);
    x[15 % 8] = __fmaf_rn(x[15 % 8], y, y);
    x[16 % 8] = __fmaf_rn(x[16 % 8], y, y);
    x[17 % 8] = __fmaf_rn(x[17 % 8], y, y);
    x[18 % 8] = __fmaf_rn(x[18 % 8], y, y);
    x[19 % 8] = __fmaf_rn(x[19 % 8], y, y);
    x[20 % 8] = __fmaf_rn(x[20 % 8], y, y);
    x[21 % 8] = __fmaf_rn(x[21 % 8], y, y);
    x[22 % 8] = __fmaf_rn(x[22 % 8], y, y);
    x[23 % 8] = __fmaf_rn(x[23 % 8], y, y);
    x[24 % 8] = __fmaf_rn(x[24 % 8], y, y);
    x[25 % 8] = __fmaf_rn(x[25 % 8], y, y);
    x[26 % 8] = __fmaf_rn(x[26 % 8], y, y);
    x[27 % 8] = __fmaf_rn(x[27 % 8], y, y);
    asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(z[0 % 4]));
    asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(z[1 % 4]));
    asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(z[2 % 4]));
    asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(z[3 % 4]));
  }
  for (int j = 0; j < 8; j++) sum += x[j] + z[j % 4] + d[j % 4] + u[j];
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1 + (sum == 0.5f);
}
KERNEL ffma_load(unsigned *out, int trips, float y, unsigned v) {
  __shared__ float4 s[8];
  unsigned at = __cvta_generic_to_shared(s + threadIdx.x / 4 % 8), u[8];
  float x[8], z[4], sum = 0;
  double d[4];
  s[threadIdx.x % 8] = make_float4(0, 0, 0, 0);
  for (int j = 0; j < 8; j++) x[j] = z[j % 4] = d[j % 4] = u[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++) {
    x[0 % 8] = __fmaf_rn(x[0 % 8], y, y);
    x[1 % 8] = __fmaf_rn(x[1 % 8], y, y);
    x[2 % 8] = __fmaf_rn(x[2 % 8], y, y);
    x[3 % 8] = __fmaf_rn(x[3 % 8], y, y);
    x[4 % 8] = __fmaf_rn(x[4 % 8], y, y);
    x[5 % 8] = __fmaf_rn(x[5 % 8], y, y);
    x[6 % 8] = __fmaf_rn(x[6 % 8], y, y);
    x[7 % 8] = __fmaf_rn(x[7 % 8], y, y);
    x[8 % 8] = __fmaf_rn(x[8 % 8], y, y);
    x[9 % 8] = __fmaf_rn(x[9 % 8], y, y);
    x[10 % 8] = __fmaf_rn(x[10 % 8], y, y);
    x[11 % 8] = __fmaf_rn(x[11 % 8], y, y);
    x[12 % 8] = __fmaf_rn(x[12 % 8], y, y);
    x[13 % 8] = __fmaf_rn(x[13 % 8], y, y);
    x[14 % 8] = __fmaf_rn(x[14 % 8], y, y);
    { float4 q; asm volatile("ld.volatile.shared.v4.f32 {%0, %1, %2, %3}, [%4];" : "=f"(q.x), "=f"(q.y), "=f"(q.z), "=f"(q.w) : "r"(at)); z[0 % 4] += q.x; }
    x[15 % 8] = __fmaf_rn(x[15 % 8], y, y);
    x[16 % 8] = __fmaf_rn(x[16 % 8], y, y);
    x[17 % 8] = __fmaf_rn(x[17 % 8], y, y);
    x[18 % 8] = __fmaf_rn(x[18 % 8], y, y);
    x[19 % 8] = __fmaf_rn(x[19 % 8], y, y);
    x[20 % 8] = __fmaf_rn(x[20 % 8], y, y);
    x[21 % 8] = __fmaf_rn(x[21 % 8], y, y);
    x[22 % 8] = __fmaf_rn(x[22 % 8], y, y);
    x[23 % 8] = __fmaf_rn(x[23 % 8], y, y);
    x[24 % 8] = __fmaf_rn(x[24 % 8], y, y);
    x[25 % 8] = __fmaf_rn(x[25 % 8], y, y);
    x[26 % 8] = __fmaf_rn(x[26 % 8], y, y);
    x[27 % 8] = __fmaf_rn(x[27 % 8], y, y);
    x[28 % 8] = __fmaf_rn(x[28 % 8], y, y);
    x[29 % 8] = __fmaf_rn(x[29 % 8], y, y);
    { float4 q; asm volatile("ld.volatile.shared.v4.f32 {%0, %1, %2, %3}, [%4];" : "=f"(q.x), "=f"(q.y), "=f"(q.z), "=f"(q.w) : "r"(at)); z[1 % 4] += q.x; }
  }
  for (int j = 0; j < 8; j++) sum += x[j] + z[j % 4] + d[j % 4] + u[j];
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1 + (sum == 0.5f);
}
KERNEL outer(unsigned *out, int trips, float y, unsigned v) {
  float a[8], b[8], c[64] = {}, sum = 0;
  for (int j = 0; j < 8; j++) a[j] = threadIdx.x + j * y, b[j] = threadIdx.x * y - j;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 256; i++) c[i % 64] = __fmaf_rn(a[i / 8 % 8], b[i % 8], c[i % 64]);
  for (int j = 0; j < 64; j++) sum += c[j];
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1 + (sum == 0.5f);
}
