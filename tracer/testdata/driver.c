// A program on the driver API that needs no toolkit: it opens the driver as a plug-in would. Each argument is one step.
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uintptr_t word;
static void *driver;

// Every argument is passed as a word.
#define CU(name, ...) call(#name, (word[12]){__VA_ARGS__})
#define W(pointer) (word)(pointer)

static int call(const char *name, const word *a) {
  int (*function)(word, word, word, word, word, word, word, word, word, word, word) = dlsym(driver, name);
  int status = function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
  if (status) printf("%s %d\n", name, status);
  return status;
}

#define HEADER ".version 8.0\n.target sm_80\n.address_size 64\n"
static const char caller[] = HEADER ".extern .func bump(.param .u64 p);\n"
    ".visible .entry count(.param .u64 p) { .reg .b64 a; .param .u64 q; ld.param.u64 a, [p]; st.param.u64 [q], a;\n"
    "  call bump, (q); ret; }\n";
static const char callee[] = HEADER
    ".visible .func bump(.param .u64 p) { .reg .b64 a; ld.param.u64 a, [p]; red.global.add.u32 [a], 1; ret; }\n";

static word module, count, counter;

static void linkBoth(const char *saveAs) {
  word state, image, size;
  CU(cuLinkCreate_v2, 0, 0, 0, W(&state));
  CU(cuLinkAddData_v2, state, 1, W(caller), sizeof caller);
  CU(cuLinkAddData_v2, state, 1, W(callee), sizeof callee);
  CU(cuLinkComplete, state, W(&image), W(&size));
  FILE *file = fopen(saveAs, "wb");
  fwrite((void *)image, 1, size, file);
  fclose(file);
  CU(cuLinkDestroy, state);
}

static void load(const char *path) {
  if (CU(cuModuleLoad, W(&module), W(path))) exit(0);
  CU(cuModuleGetFunction, W(&count), module, W("count"));
}

static void launch(word on, word stream) { CU(cuLaunchKernel, count, 1, 1, 1, 1, 1, 1, 0, stream, W(&(word){W(&on)})); }

static void show(void) {
  int value = -1;
  CU(cuMemcpyDtoH_v2, W(&value), counter, sizeof value);
  printf("%d\n", value);
}

// The steps of a capture, on these.
static word origin, side, event, captured;

static void begin(word mode) {
  CU(cuStreamCreate, W(&origin));
  CU(cuStreamCreate, W(&side));
  CU(cuEventCreate, W(&event));
  CU(cuEventRecord, event, side);
  CU(cuStreamBeginCapture_v2, origin, mode);
  launch(counter, origin);
}

// Launches twice a graph of kernel 0, then 1 and 2 in a row beside 3, then 4.
static void diamond(const char *dot) {
  word graph, executable;
  begin(0);
  CU(cuEventRecord, event, origin);
  launch(counter, origin), launch(counter, origin);
  CU(cuStreamWaitEvent, side, event);
  launch(counter, side);
  CU(cuEventRecord, event, side);
  CU(cuStreamWaitEvent, origin, event);
  launch(counter, origin);
  CU(cuStreamEndCapture, origin, W(&graph));
  CU(cuGraphDebugDotPrint, graph, W(dot));
  CU(cuGraphInstantiateWithFlags, W(&executable), graph);
  CU(cuGraphLaunch, executable, origin);
  CU(cuGraphLaunch, executable, side);
}

// Uses a graph's memory after the graph has freed it.
static void stale(void) {
  word stream, memory, graph, executable;
  CU(cuStreamCreate, W(&stream));
  CU(cuStreamBeginCapture_v2, stream);
  CU(cuMemAllocAsync, W(&memory), 4, stream);
  CU(cuMemFreeAsync, memory, stream);
  launch(memory, stream);
  CU(cuStreamEndCapture, stream, W(&graph));
  CU(cuGraphInstantiateWithFlags, W(&executable), graph);
  CU(cuGraphLaunch, executable, stream);
}

// Launches twice a while loop whose body is the kernel, with the condition as its argument.
static void conditional(void) {
  const word conditionalNode = 13, whileWithOneBody = 1 | 1ul << 32;
  word graph, node, stream, executable, params[32] = {conditionalNode, 0, 0, whileWithOneBody};
  CU(cuGraphCreate, W(&graph));
  CU(cuGraphConditionalHandleCreate, W(&params[2]), graph, 0, 1, 1);
  CU(cuGraphAddNode_v2, W(&node), graph, 0, 0, 0, W(params));
  CU(cuGraphAddNode_v2, W(&node), graph, 0, 0, 0, W(params)); // a condition serves one node
  CU(cuStreamCreate, W(&stream));
  CU(cuStreamBeginCaptureToGraph, stream, *(word *)params[4]);
  launch(params[2], stream);
  CU(cuStreamEndCapture, stream);
  CU(cuGraphInstantiateWithFlags, W(&executable), graph);
  CU(cuGraphLaunch, executable, stream);
  CU(cuGraphLaunch, executable, stream);
}

// One stream waits for a value that a later kernel in another writes.
static void await(void) {
  word waiting, writing;
  CU(cuStreamCreate, W(&waiting), 1);
  CU(cuStreamCreate, W(&writing), 1);
  CU(cuStreamWaitValue32_v2, waiting, counter, 1);
  launch(counter, waiting);
  CU(cuStreamQuery, waiting);
  launch(counter, writing);
  CU(cuCtxSynchronize);
}

static void end(word stream) {
  word nodes;
  if (!CU(cuStreamEndCapture, stream, W(&captured)) && !CU(cuGraphGetNodes, captured, 0, W(&nodes)))
    printf("%d nodes\n", (int)nodes);
}

static void *allocate(void *context) {
  CU(cuCtxSetCurrent, W(context));
  CU(cuMemAlloc_v2, W(&(word){0}), 4);
  return NULL;
}

static void elsewhere(void *(*run)(void *)) {
  pthread_t thread;
  void *context;
  CU(cuCtxGetCurrent, W(&context));
  pthread_create(&thread, NULL, run, context);
  pthread_join(thread, NULL);
}

static void *endElsewhere(void *unused) { return end(origin), NULL; }

// Adds a node by hand in the middle of a capture.
static void insert(void) {
  word state = 0, graph, *tips, count, node;
  CU(cuStreamGetCaptureInfo_v3, origin, W(&state), 0, W(&graph), W(&tips), 0, W(&count));
  CU(cuGraphAddEmptyNode, W(&node), graph, W(tips), count);
  CU(cuStreamUpdateCaptureDependencies_v2, origin, W(&node), 0, 1, 1);
  CU(cuGraphNodeGetDependencies_v2, node, 0, 0, W(&count));
  printf("state %d, after %d\n", (int)state, (int)count);
}

static void replay(int times) {
  word executable;
  CU(cuGraphInstantiateWithFlags, W(&executable), captured);
  while (times--) CU(cuGraphLaunch, executable, origin);
}

static void start(void) {
  word context;
  CU(cuCtxCreate_v2, W(&context));
  CU(cuMemAlloc_v2, W(&counter), 4);
  CU(cuMemsetD32_v2, counter, 0, 1);
}

static void restart(void) {
  word context;
  CU(cuCtxGetCurrent, W(&context));
  CU(cuCtxDestroy_v2, context);
  start();
}

int main(int total, char **steps) {
  driver = dlopen("libcuda.so.1", RTLD_NOW);
  CU(cuInit);
  start();
  for (int i = 1; i < total; i++) {
#define STEP(name) if (!strcmp(steps[i], name))
    STEP("link") linkBoth(steps[++i]);
    STEP("load") load(steps[++i]);
    STEP("unload") CU(cuModuleUnload, module);
    STEP("count") launch(counter, 0);
    STEP("show") show();
    STEP("diamond") diamond(steps[++i]);
    STEP("stale") stale();
    STEP("conditional") conditional();
    STEP("await") await();
    STEP("restart") restart();
    STEP("global") begin(0);
    STEP("local") begin(1);
    STEP("relaxed") begin(2);
    STEP("relax") CU(cuThreadExchangeStreamCaptureMode, W(&(word){2}));
    STEP("more") for (int left = atoi(steps[++i]); left > 0; left--) launch(counter, origin);
    STEP("beside") launch(counter, side);
    STEP("record") CU(cuEventRecord, event, origin);
    STEP("fork") CU(cuStreamWaitEvent, side, event);
    STEP("wait") CU(cuStreamWaitEvent, origin, event);
    STEP("external") CU(cuStreamWaitEvent, origin, event, 1);
    STEP("second") CU(cuStreamBeginCapture_v2, side, 2);
    STEP("query") CU(cuEventQuery, event);
    STEP("synchronize") CU(cuStreamSynchronize, origin);
    STEP("drain") CU(cuCtxSynchronize);
    STEP("allocate") CU(cuMemAlloc_v2, W(&(word){0}), 4);
    STEP("allocate-elsewhere") elsewhere(allocate);
    STEP("insert") insert();
    STEP("destroy") CU(cuStreamDestroy_v2, origin);
    STEP("end") end(origin);
    STEP("end-side") end(side);
    STEP("end-elsewhere") elsewhere(endElsewhere);
    STEP("replay") replay(atoi(steps[++i]));
  }
}
