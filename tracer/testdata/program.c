// A CUDA program that needs no toolkit: it registers its own fat binary, as nvcc's host code would. Each argument is
// one step.
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct { unsigned x, y, z; } dim3;
typedef void *handle;
handle __cudaRegisterFatBinary(void *);
void __cudaRegisterFunction(handle, const void *, const char *, const char *);
int cudaLaunchKernel(const void *, dim3, dim3, void **, size_t, handle), cudaMalloc(void *, size_t), cudaFree(void *),
    cudaMallocHost(void *, size_t), cudaMemcpy(void *, const void *, size_t, int), cudaDeviceSynchronize(void),
    cudaGetLastError(void), cudaSetDevice(int), cudaStreamCreateWithFlags(handle *, unsigned),
    cudaStreamSynchronize(handle), cudaStreamWaitEvent(handle, handle, unsigned), cudaEventCreate(handle *),
    cudaEventRecord(handle, handle), cudaEventElapsedTime(float *, handle, handle), cudaDestroyExternalMemory(handle),
    cudaDeviceGetAttribute(int *, int, int), cudaProfilerStart(void), cudaProfilerStop(void);
const char *cudaGetErrorName(int);

#define PTX \
  ".version 8.0\n.target sm_80\n.address_size 64\n" \
  ".entry _Z5countPi(.param .u64 p) { .reg .b64 a; ld.param.u64 a, [p]; red.global.add.u32 [a], 1; ret; }\n" \
  ".entry other(.param .u64 p) { ret; }\n" \
  ".entry spin(.param .u64 p) { .reg .b64 a; .reg .b32 v; .reg .pred z; ld.param.u64 a, [p];\n" \
  "  L: ld.volatile.global.u32 v, [a]; setp.eq.u32 z, v, 0; @z bra L; ret; }\n" \
  ".entry forever(.param .u64 p) { .reg .b64 a; ld.param.u64 a, [p]; L: red.global.add.u32 [a], 1; bra L; }\n" \
  ".entry broken(.param .u64 p) { frobnicate; }\n"

static const struct {
  uint32_t magic;
  uint16_t version, header;
  uint64_t size;
  struct { uint16_t kind, version; uint32_t header; uint64_t size; uint32_t unused[3], target, rest[8]; } entry;
  char text[1024];
} container = {0xBA55ED50, 1, 16, 64 + 1024, {1, 0x101, 64, 1024, .target = 80}, PTX};
static struct { uint32_t magic, version; const void *container, *more; } wrapper = {0x466243B1, 1, &container};

static const char *const kernels[] = {"_Z5countPi", "other", "spin", "forever", "broken"};
enum { COUNT, OTHER, SPIN, FOREVER, BROKEN };

static int launch(int kernel, void *argument, handle stream) {
  return cudaLaunchKernel(kernels[kernel], (dim3){1, 1, 1}, (dim3){1, 1, 1}, (void *[]){&argument}, 0, stream);
}

static int *counter(void) {
  static int *device;
  if (!device) cudaMalloc(&device, sizeof(int));
  return device;
}

static void show(void) {
  int value = -1, status = cudaMemcpy(&value, counter(), sizeof value, 2);
  printf("%d %s\n", value, cudaGetErrorName(status));
}

static void *countOften(void *failing) {
  if (failing) cudaSetDevice(7);
  for (int i = 0; i < 50; i++) launch(COUNT, counter(), NULL);
  return (void *)(size_t)cudaGetLastError();
}

static void threads(void) {
  pthread_t all[4];
  counter();
  for (size_t i = 0; i < 4; i++) pthread_create(&all[i], NULL, countOften, (void *)(i % 2));
  for (int i = 0; i < 4; i++) {
    void *error;
    pthread_join(all[i], &error);
    printf("%zu ", (size_t)error);
  }
}

static void copy(void) {
  enum { size = 8 << 20 };
  char *device, *from = malloc(size), *to = calloc(size, 1);
  for (int i = 0; i < size; i++) from[i] = i + i / 251;
  cudaMalloc(&device, size);
  cudaMemcpy(device, from, size, 1);
  cudaMemcpy(to, device, size, 2);
  printf("differ %d, bad pointer %d\n", memcmp(from, to, size) != 0, cudaMemcpy((void *)8, device, 4, 2));
}

// The operations' numbers are in the comments.
static void streams(void) {
  handle blocking, apart, event;
  cudaStreamCreateWithFlags(&blocking, 0);
  cudaStreamCreateWithFlags(&apart, 1);
  cudaEventCreate(&event);
  launch(OTHER, NULL, NULL);               // 0
  launch(OTHER, NULL, blocking);           // 1
  launch(OTHER, NULL, apart);              // 2
  cudaEventRecord(event, apart);           // 3
  launch(OTHER, NULL, NULL);               // 4
  cudaStreamWaitEvent(blocking, event, 0); // 5
  cudaStreamSynchronize(apart);            // 6
  cudaStreamSynchronize(apart);            // nothing new
  cudaDeviceSynchronize();                 // 7
}

static void timed(void) {
  handle start, end;
  float milliseconds;
  cudaEventCreate(&start), cudaEventCreate(&end);
  cudaEventRecord(start, NULL);
  launch(OTHER, NULL, NULL);
  cudaEventRecord(end, NULL);
  cudaEventElapsedTime(&milliseconds, start, end);
  printf("%g ms\n", milliseconds);
}

static void handshake(void) {
  volatile int *flag;
  cudaMallocHost(&flag, sizeof(int));
  launch(OTHER, NULL, NULL); // a kernel's first use waits for the running one
  launch(SPIN, (void *)flag, NULL);
  launch(OTHER, NULL, NULL);
  *flag = 1;
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}

static void inChild(void) {
  fflush(stdout);
  if (fork() == 0) {
    launch(COUNT, counter(), NULL);
    show();
    exit(0);
  }
  wait(NULL);
}

static void leave(int signal) {
  puts(cudaGetErrorName(0));
  exit(9);
}

int main(int count, char **steps) {
  handle binary = __cudaRegisterFatBinary(&wrapper);
  for (int i = 0; i <= BROKEN; i++) __cudaRegisterFunction(binary, kernels[i], kernels[i], kernels[i]);
  for (int i = 1, value; i < count; i++) {
#define STEP(name) if (!strcmp(steps[i], name))
    STEP("count") launch(COUNT, counter(), NULL);
    STEP("other") launch(OTHER, NULL, NULL);
    STEP("fault") launch(COUNT, counter() + 1, NULL);
    STEP("forever") launch(FOREVER, counter(), NULL);
    STEP("broken") launch(BROKEN, NULL, NULL);
    STEP("loop") for (;;) launch(COUNT, counter(), NULL), launch(OTHER, NULL, NULL);
    STEP("calls") for (int left = atoi(steps[++i]); left > 0; left--) cudaGetLastError();
    STEP("show") show();
    STEP("threads") threads();
    STEP("copy") copy();
    STEP("streams") streams();
    STEP("timed") timed();
    STEP("handshake") handshake();
    STEP("fork") inChild();
    STEP("exec") fflush(stdout), execv(steps[0], steps + i);
    STEP("lacking") puts(cudaGetErrorName(cudaDestroyExternalMemory(NULL)));
    STEP("ask") cudaDeviceGetAttribute(&value, 16, 0), printf("%d SMs\n", value);
    STEP("echo") while ((value = getchar()) != EOF) putchar(value);
    STEP("say") puts(steps[++i]);
    STEP("flush") fflush(stdout);
    STEP("handle") signal(SIGTERM, leave);
    STEP("crash") raise(SIGKILL);
    STEP("exit") return atoi(steps[++i]);
#ifdef PROFILED
    STEP("start") cudaProfilerStart();
    STEP("stop") cudaProfilerStop();
#endif
  }
}
