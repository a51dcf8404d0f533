// CUB's device-wide algorithms beyond scans and radix sorts, each checked against the host.
#include <algorithm>
#include <cstdio>
#include <cub/cub.cuh>
#include <numeric>
#include <vector>

template <class T> T *shared(size_t n) {
  T *p;
  cudaMallocManaged(&p, n * sizeof(T));
  return p;
}

// Runs an algorithm twice, as CUB wants: for the size of its storage, and with it.
#define RUN(algorithm, ...)                    \
  do {                                         \
    void *storage = nullptr;                   \
    size_t bytes = 0;                          \
    algorithm(storage, bytes, __VA_ARGS__);    \
    cudaMalloc(&storage, bytes);               \
    algorithm(storage, bytes, __VA_ARGS__);    \
    cudaFree(storage);                         \
  } while (0)

void report(const char *what, bool right) { printf("%s: %s, %s\n", what, right ? "right" : "WRONG", cudaGetErrorName(cudaGetLastError())); }
template <class T> bool same(const std::vector<T> &want, const T *got) { return std::equal(want.begin(), want.end(), got); }

struct Below {
  int limit;
  __host__ __device__ bool operator()(int x) const { return x < limit; }
};
struct ByLowByte {
  __host__ __device__ bool operator()(int a, int b) const { return (a & 255) < (b & 255); }
};
struct Plus {
  template <class T> __device__ T operator()(T a, T b) const { return a + b; }
};

int main() {
  const int n = 50021, segments = 40;
  int *in = shared<int>(n), *keys = shared<int>(n), *a = shared<int>(2 * n), *b = shared<int>(n), *c = shared<int>(n);
  int *count = shared<int>(2), *offsets = shared<int>(segments + 1);
  unsigned char *pixels = shared<unsigned char>(n);
  double *reals = shared<double>(n), *sorted = shared<double>(n);
  unsigned seed = 1;
  for (int i = 0; i < n; i++) {
    seed = seed * 1664525 + 1013904223;
    in[i] = seed >> 16, keys[i] = i ? keys[i - 1] + (seed >> 28 == 0) : 0, pixels[i] = seed >> 24, reals[i] = (in[i] - 30000) / 8.0;
  }
  for (int s = 0; s <= segments; s++) offsets[s] = (long)n * s * s * s * s / (segments * segments * segments * segments);
  std::vector<int> want, other;

  RUN(cub::DeviceReduce::Sum, reals, sorted, n);
  report("sum", *sorted == std::accumulate(reals, reals + n, 0.0));
  long *where = shared<long>(1);
  RUN(cub::DeviceReduce::ArgMax, in, a, where, n);
  report("arg max", *where == std::max_element(in, in + n) - in);

  RUN(cub::DeviceSelect::If, in, a, count, n, Below{9000});
  std::copy_if(in, in + n, back_inserter(want), Below{9000});
  report("select", *count == want.size() && same(want, a));
  RUN(cub::DevicePartition::If, in, a, b, c, count, n, Below{9000}, Below{40000});
  report("three-way partition", same(want, a) && count[0] + count[1] == std::count_if(in, in + n, Below{40000}));

  want.assign(keys[n - 1] + 1, 0), other = want;
  for (int i = 0; i < n; i++) want[keys[i]] += in[i], other[keys[i]]++;
  RUN(cub::DeviceReduce::ReduceByKey, keys, a, in, b, count, Plus{}, n);
  report("reduce by key", *count == want.size() && same(want, b));
  RUN(cub::DeviceRunLengthEncode::Encode, keys, a, b, count, n);
  report("run lengths", same(other, b));
  RUN(cub::DeviceScan::InclusiveSumByKey, keys, in, a, n);
  want.assign(in, in + n);
  for (int i = 1; i < n; i++) want[i] += keys[i] == keys[i - 1] ? want[i - 1] : 0;
  report("scan by key", same(want, a));

  RUN(cub::DeviceHistogram::HistogramEven, pixels, a, 65, 0, 256, n);
  want.assign(64, 0);
  for (int i = 0; i < n; i++) want[pixels[i] / 4]++;
  report("even histogram", same(want, a));
  RUN(cub::DeviceHistogram::HistogramRange, in, a, segments - 4, offsets + 5, n);
  want.assign(segments - 5, 0);
  for (int i = 0; i < n; i++)
    if (in[i] >= offsets[5] && in[i] < n) want[std::upper_bound(offsets + 5, offsets + segments + 1, in[i]) - offsets - 6]++;
  report("range histogram", same(want, a));

  RUN(cub::DeviceSegmentedReduce::Sum, in, a, segments, offsets, offsets + 1);
  want.clear(), other.assign(in, in + n);
  for (int s = 0; s < segments; s++) {
    want.push_back(std::accumulate(in + offsets[s], in + offsets[s + 1], 0));
    std::sort(&other[offsets[s]], &other[0] + offsets[s + 1]);
  }
  report("segmented sum", same(want, a));
  RUN(cub::DeviceSegmentedSort::SortKeys, in, a, n, segments, offsets, offsets + 1);
  report("segmented sort", same(other, a));

  RUN(cub::DeviceRadixSort::SortKeys, reals, sorted, n);
  std::vector<double> ordered(reals, reals + n);
  std::sort(ordered.begin(), ordered.end());
  report("radix sort of doubles", same(ordered, sorted));
  std::copy(in, in + n, b), want.assign(in, in + n);
  RUN(cub::DeviceMergeSort::StableSortKeys, b, n, ByLowByte{});
  std::stable_sort(want.begin(), want.end(), ByLowByte{});
  report("merge sort", same(want, b));

  RUN(cub::DeviceAdjacentDifference::SubtractLeftCopy, in, a, n);
  std::adjacent_difference(in, in + n, want.begin());
  report("differences", same(want, a));
  cub::DeviceTransform::Transform(cuda::std::make_tuple(in + 1, keys), a, n - 1, Plus{});
  cudaDeviceSynchronize();
  want.resize(n - 1), std::transform(in + 1, in + n, keys, want.begin(), std::plus<int>());
  report("transform", same(want, a));

  void **from = shared<void *>(segments), **to = shared<void *>(segments);
  for (int s = 0; s < segments; s++) from[s] = in + offsets[s], to[s] = a + offsets[s], c[s] = 4 * (offsets[s + 1] - offsets[s]);
  RUN(cub::DeviceMemcpy::Batched, from, to, c, segments);
  report("batched copy", std::equal(in, in + n, a));
}
