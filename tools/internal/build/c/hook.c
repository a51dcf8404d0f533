// The loader runs this (through LD_AUDIT) in every process of a build, before the process's own code. In a compiler it
// starts warpsim instead, as `warpsim-compiler PATH NAME ARGUMENT...`, however the build found the compiler. Anywhere
// else it asks to be unloaded. It uses no libc, as the process may have a different one.

enum { AT_NULL = 0, AT_EXECFN = 31 };

static void execute(const char *path, char **arguments, char **environment) {
#if defined(__x86_64__)
  long number = 59;
  __asm__ volatile("syscall" : "+a"(number) : "D"(path), "S"(arguments), "d"(environment) : "rcx", "r11", "memory");
#elif defined(__aarch64__)
  register long x0 __asm__("x0") = (long)path, x1 __asm__("x1") = (long)arguments;
  register long x2 __asm__("x2") = (long)environment, number __asm__("x8") = 221;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(number) : "memory");
#else
#error "CUDA programs run on x86-64 and arm64 only"
#endif
}

// Returns what follows a prefix, or null.
static const char *after(const char *text, const char *prefix) {
  while (*prefix)
    if (*text++ != *prefix++) return 0;
  return text;
}

// Says whether a path names a tool, perhaps with a target before it and a version after: x86_64-linux-gnu-g++-12.
static int names(const char *path, const char *tool) {
  for (const char *c = path; *c; c++) {
    const char *rest = c == path || c[-1] == '/' || c[-1] == '-' ? after(c, tool) : 0;
    if (!rest) continue;
    if (*rest == '-')
      do rest++;
      while (*rest == '.' || (*rest >= '0' && *rest <= '9'));
    if (!*rest) return 1;
  }
  return 0;
}

// Returns the start of the variable that holds warpsim's path for this kind of compiler, or null.
static const char *variable_for(const char *name) {
  static const char hosts[][8] = {"cc", "c++", "gcc", "g++", "clang", "clang++"};
  for (unsigned i = 0; i < sizeof hosts / sizeof *hosts; i++)
    if (names(name, hosts[i])) return "WARPSIM_WRAP_HOST=";
  return names(name, "nvcc") ? "WARPSIM_WRAP_NVCC=" : 0;
}

__attribute__((constructor)) static void start(int count, char **arguments, char **environment) {
  const char *variable = count > 0 ? variable_for(arguments[0]) : 0, *warpsim = 0;
  if (!variable) return;
  char **entry = environment;
  for (; *entry; entry++)
    if (!warpsim) warpsim = after(*entry, variable);
  if (!warpsim) return;
  char *wrapped[count + 3];
  wrapped[0] = "warpsim-compiler", wrapped[1] = arguments[0];
  // The kernel's auxiliary vector follows the environment.
  for (unsigned long *pair = (unsigned long *)(entry + 1); pair[0] != AT_NULL; pair += 2)
    if (pair[0] == AT_EXECFN) wrapped[1] = (char *)pair[1];
  for (int i = 0; i <= count; i++) wrapped[i + 2] = ((char *volatile *)arguments)[i]; // a plain loop becomes memcpy
  execute(warpsim, wrapped, environment);
}

unsigned la_version(unsigned version) { return 0; }
