// The loader asks this library (through LD_AUDIT) about every library before it searches for it. That wins over an
// RPATH and over dlopen of a full path, and costs nothing in a process that never asks for CUDA. It uses no libc.

static const char *const redirects[][2] = {
#include "redirects.h"
};

static int same(const char *a, const char *b) {
  while (*a && *a == *b) a++, b++;
  return *a == *b;
}

unsigned la_version(unsigned version) { return version; }

const char *la_objsearch(const char *name, void *cookie, unsigned flag) {
  const char *base = name;
  for (const char *c = name; *c; c++)
    if (*c == '/') base = c + 1;
  for (unsigned i = 0; i < sizeof redirects / sizeof *redirects; i++)
    if (same(base, redirects[i][0])) return redirects[i][1];
  return name;
}
