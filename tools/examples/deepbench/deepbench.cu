// Runs one of DeepBench's GEMM or convolution shapes through CUTLASS, in f32, and checks a sample of the results.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include <cutlass/conv/kernel/default_conv2d_fprop.h> // before the next, which needs it
#include <cutlass/conv/device/implicit_gemm_convolution.h>
#include <cutlass/gemm/device/gemm.h>

using Columns = cutlass::layout::ColumnMajor;
using Rows = cutlass::layout::RowMajor;
using Nhwc = cutlass::layout::TensorNHWC;
using cutlass::gemm::GemmShape;

// Tile sizes decide much of the time. These are small, so that DeepBench's narrow shapes still fill the GPU.
using BlockTile = GemmShape<64, 64, 8>;
using WarpTile = GemmShape<32, 32, 8>;

constexpr int samples = 256;

static void require(bool condition, const char *otherwise) {
  if (condition) return;
  fprintf(stderr, "%s\n", otherwise);
  exit(1);
}

// Tensor holds small integers, whose sums are exact in any order.
struct Tensor {
  std::vector<float> host;
  float *device;

  explicit Tensor(size_t count) : host(count) {
    for (float &x : host) x = rand() % 7 - 3;
    require(cudaMalloc(&device, count * sizeof(float)) == cudaSuccess, "out of memory");
    cudaMemcpy(device, host.data(), count * sizeof(float), cudaMemcpyHostToDevice);
  }
  void download() { cudaMemcpy(host.data(), device, host.size() * sizeof(float), cudaMemcpyDeviceToHost); }
};

template <class A, class B> static void gemm(int m, int n, int k) {
  using Gemm = cutlass::gemm::device::Gemm<float, A, float, B, float, Columns, float, cutlass::arch::OpClassSimt,
                                           cutlass::arch::Sm80, BlockTile, WarpTile>;
  Tensor a(size_t(m) * k), b(size_t(k) * n), c(size_t(m) * n);
  const A inA = A::packed({m, k});
  const B inB = B::packed({k, n});
  require(Gemm()({{m, n, k}, {a.device, inA}, {b.device, inB}, {c.device, m}, {c.device, m}}) ==
              cutlass::Status::kSuccess, "CUTLASS refuses this shape");
  c.download();
  for (int sample = 0; sample < samples; sample++) {
    const int row = rand() % m, column = rand() % n;
    float sum = 0;
    for (int i = 0; i < k; i++) sum += a.host[inA({row, i})] * b.host[inB({i, column})];
    require(c.host[size_t(column) * m + row] == sum, "wrong result");
  }
}

static void convolve(int w, int h, int c, int n, int k, int s, int r, int padW, int padH, int strideW, int strideH) {
  using Convolution = cutlass::conv::device::ImplicitGemmConvolution<cutlass::conv::kernel::DefaultConv2dFprop<
      float, Nhwc, float, Nhwc, float, Nhwc, float, cutlass::arch::OpClassSimt, cutlass::arch::Sm80, BlockTile, WarpTile,
      GemmShape<1, 1, 1>, cutlass::epilogue::thread::LinearCombination<float, 1>,
      cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<>, 3, cutlass::arch::OpMultiplyAdd,
      cutlass::conv::IteratorAlgorithm::kAnalytic>::Kernel>;
  require(s <= w + 2 * padW && r <= h + 2 * padH, "the filter is larger than the padded image");
  const int p = (h + 2 * padH - r) / strideH + 1, q = (w + 2 * padW - s) / strideW + 1;
  const cutlass::Tensor4DCoord imageSize(n, h, w, c), filterSize(k, r, s, c), outSize(n, p, q, k);
  Tensor image(imageSize.product()), filter(filterSize.product()), out(outSize.product());
  const Nhwc inImage = Nhwc::packed(imageSize), inFilter = Nhwc::packed(filterSize), inOut = Nhwc::packed(outSize);
  const cutlass::conv::Conv2dProblemSize problem(imageSize, filterSize, {padH, padH, padW, padW}, {strideH, strideW},
                                                 {1, 1}, outSize, cutlass::conv::Mode::kCrossCorrelation);
  require(Convolution()({problem, {image.device, inImage}, {filter.device, inFilter}, {out.device, inOut},
                         {out.device, inOut}, {1.0f, 0.0f}}) == cutlass::Status::kSuccess, "CUTLASS refuses this shape");
  out.download();
  for (int sample = 0; sample < samples; sample++) {
    const cutlass::Tensor4DCoord at(rand() % n, rand() % p, rand() % q, rand() % k);
    float sum = 0;
    for (int tap = 0; tap < r * s; tap++) {
      const int y = at.h() * strideH - padH + tap / s, x = at.w() * strideW - padW + tap % s;
      for (int i = 0; i < c && y >= 0 && y < h && x >= 0 && x < w; i++)
        sum += image.host[inImage({at.n(), y, x, i})] * filter.host[inFilter({at.c(), tap / s, tap % s, i})];
    }
    require(out.host[inOut(at)] == sum, "wrong result");
  }
}

int main(int count, char **arguments) {
  const char *usage = "usage: deepbench gemm M N K A_TRANSPOSED B_TRANSPOSED\n"
                      "       deepbench conv W H C N K FILTER_W FILTER_H PAD_W PAD_H STRIDE_W STRIDE_H";
  const bool isGemm = count == 7 && !strcmp(arguments[1], "gemm");
  require(isGemm || (count == 13 && !strcmp(arguments[1], "conv")), usage);
  int v[11];
  for (int i = 0; i < count - 2; i++) {
    char *end;
    const long number = strtol(arguments[i + 2], &end, 10), least = (isGemm ? i >= 3 : i == 7 || i == 8) ? 0 : 1;
    require(!*end && number >= least && number < 1 << 20, usage);
    v[i] = int(number);
  }
  if (isGemm) {
    void (*const byTransposes[2][2])(int, int, int) = {{gemm<Columns, Columns>, gemm<Columns, Rows>},
                                                       {gemm<Rows, Columns>, gemm<Rows, Rows>}};
    byTransposes[v[3] != 0][v[4] != 0](v[0], v[1], v[2]);
  } else {
    convolve(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10]);
  }
  puts("correct");
}
