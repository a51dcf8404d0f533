// The program's end of the channel to warpsim: one connection for each thread. See package channel for the other end.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

typedef uint64_t word;

enum { HELLO, REQUEST, RESULT, SERVE };
struct message { word kind, library, registers[9], stack[16]; char name[96]; };

enum { RETURN, CALL, PRINT, ALLOCATE, MAP, UNMAP, LOOK_UP, SPAWN, EXIT };
struct order { word kind, words[5]; char text[2048]; };

static char address[64], token[64];
static pthread_mutex_t connecting = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t closer;
// The first connection stays open for as long as the process lives.
static int lifeline = -1;
// A forked child presents its parent's number, and so inherits what the parent registered. It also says whether
// the parent had used the GPU by the time of the fork.
static word process, started;
static __thread int connection = -1, waiting;

static void die(const char *why) {
  fprintf(stderr, "warpsim: %s\n", why);
  _exit(1);
}

static void transmit(int to, const struct message *message) {
  while (send(to, message, sizeof *message, MSG_NOSIGNAL) < 0)
    if (errno != EINTR) die("the program has lost its connection to warpsim");
}

// Returns the file that came with the order, or -1.
static int receive(int from, struct order *order) {
  union { struct cmsghdr header; char space[CMSG_SPACE(sizeof(int))]; } control;
  struct iovec part = {order, sizeof *order};
  struct msghdr envelope = {.msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  ssize_t got;
  while ((got = recvmsg(from, &envelope, MSG_CMSG_CLOEXEC)) <= 0)
    if (got == 0 || errno != EINTR) die("the program has lost its connection to warpsim");
  int file = -1;
  if (envelope.msg_controllen > 0) memcpy(&file, CMSG_DATA(&control.header), sizeof file);
  return file;
}

static void disconnect(void *unused) {
  if (connection >= 0 && connection != lifeline) close(connection);
  connection = -1;
}

static void forked(void) {
  disconnect(NULL);
  if (lifeline >= 0) close(lifeline);
  lifeline = -1;
  pthread_mutex_init(&connecting, NULL);
}

__attribute__((constructor)) static void start(void) {
  const char *channel = getenv("WARPSIM_CHANNEL");
  if (channel) sscanf(channel, "%63s %63s", address, token);
  pthread_key_create(&closer, disconnect);
  pthread_atfork(NULL, NULL, forked);
}

static int dial(void) {
  struct sockaddr_un to = {AF_UNIX};
  strcpy(to.sun_path + 1, address);
  int dialled = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  while (connect(dialled, (struct sockaddr *)&to, offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address)) < 0)
    if (errno != EINTR) die("cannot reach warpsim: the program must run under it, with WARPSIM_CHANNEL kept");
  pthread_mutex_lock(&connecting);
  struct message hello = {HELLO, .registers = {process, lifeline < 0, started}};
  strcpy(hello.name, token);
  transmit(dialled, &hello);
  struct order welcome;
  receive(dialled, &welcome);
  process = welcome.words[0];
  if (lifeline < 0) {
    lifeline = dialled;
    prctl(PR_SET_PTRACER, welcome.words[1], 0, 0, 0); // lets warpsim read our memory even if our launcher has gone
  }
  pthread_mutex_unlock(&connecting);
  return dialled;
}

static word exchange(struct message *message);

static void *serve(void *unused) {
  exchange(&(struct message){SERVE});
  return NULL;
}

static word spawn(void) {
  sigset_t all, before;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int failed = pthread_create(&thread, NULL, serve, NULL);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return failed ? failed : pthread_detach(thread);
}

static word obey(const struct order *order, int file) {
  const word *w = order->words;
  switch (order->kind) {
  case CALL: return ((word (*)(word, word, word, word))w[0])(w[1], w[2], w[3], w[4]);
  case PRINT: return fwrite(order->text, 1, w[0], stdout);
  case ALLOCATE: return (word)calloc(1, w[0]);
  case MAP: {
    void *mapped = mmap((void *)w[0], w[1], PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, 0);
    close(file);
    if (mapped == MAP_FAILED) return 0;
    madvise(mapped, w[1], MADV_DONTDUMP);
    return (word)mapped;
  }
  case UNMAP: return munmap((void *)w[0], w[1]);
  case LOOK_UP: {
    void *library = dlopen(order->text, RTLD_LAZY);
    return library ? (word)dlsym(library, order->text + strlen(order->text) + 1) : 0;
  }
  case SPAWN: return spawn();
  default: // EXIT skips the program's exit handlers, which would call CUDA
    fflush(stdout);
    fflush(NULL);
    _exit(w[0]);
  }
}

// Sends a message, and does as warpsim says until it answers.
static word exchange(struct message *message) {
  const int saved_errno = errno;
  // A signal handler that calls CUDA must not take the answer that its thread is waiting for.
  const int interrupting = waiting, interrupted = connection;
  if (interrupting || connection < 0) {
    connection = dial();
    pthread_setspecific(closer, &closer);
  }
  struct order order;
  for (;;) {
    waiting = 1;
    transmit(connection, message);
    int file = receive(connection, &order);
    waiting = 0;
    if (order.kind == RETURN) break;
    *message = (struct message){RESULT, .registers = {obey(&order, file)}};
  }
  if (interrupting) {
    close(connection);
    connection = interrupted, waiting = 1;
  }
  if (order.words[1]) started = 1;
  errno = saved_errno;
  return order.words[0];
}

word warpsim_forward(const char *name, word library, const word *registers, const word *stack) {
  struct message message = {REQUEST, library};
  memcpy(message.registers, registers, sizeof message.registers);
  // Word by word, as AddressSanitizer's memcpy objects to reading past the arguments that the caller really passed.
  for (unsigned i = 0; i < sizeof message.stack / sizeof(word); i++) message.stack[i] = ((volatile word *)stack)[i];
  strncpy(message.name, name, sizeof message.name - 1);
  return exchange(&message);
}
