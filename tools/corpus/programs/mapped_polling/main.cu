// The host and a running kernel talk through memory alone, pinned and then registered: each spins until the other
// has written. The host makes other calls meanwhile.
#include <cstdio>
#include <cstdlib>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  printf("line %d: %s\n", line, cudaGetErrorName(status));
  exit(1);
}

constexpr int rounds = 4;

struct Mailbox {
  int question, asked, answer, answered;
};

__global__ void answer(volatile Mailbox *box) {
  for (int round = 1; round <= rounds; round++) {
    while (box->asked != round) {}
    __threadfence_system();
    box->answer = box->question * box->question + round;
    __threadfence_system();
    box->answered = round;
  }
}

static void converse(const char *what, volatile Mailbox *box) {
  Mailbox *onDevice;
  cudaEvent_t done;
  box->asked = box->answered = 0;
  CHECK(cudaEventCreate(&done));
  CHECK(cudaHostGetDevicePointer(&onDevice, const_cast<Mailbox *>(box), 0));
  answer<<<1, 1>>>(onDevice);
  CHECK(cudaGetLastError());
  CHECK(cudaEventRecord(done));
  printf("%s: %s, answers", what, cudaGetErrorName(cudaEventQuery(done)));
  for (int round = 1; round <= rounds; round++) {
    box->question = 10 * round;
    __sync_synchronize();
    box->asked = round;
    while (box->answered != round) {}
    __sync_synchronize();
    printf(" %d", box->answer);
  }
  while (cudaEventQuery(done) == cudaErrorNotReady) {}
  printf(", %s\n", cudaGetErrorName(cudaStreamQuery(0)));
}

int main() {
  Mailbox *pinned, *registered = static_cast<Mailbox *>(aligned_alloc(4096, 4096));
  CHECK(cudaHostAlloc(&pinned, sizeof *pinned, cudaHostAllocMapped));
  CHECK(cudaHostRegister(registered, 4096, cudaHostRegisterMapped));
  converse("pinned", pinned);
  converse("registered", registered);
}
