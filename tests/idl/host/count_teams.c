/* Preloaded into GDL, this counts how often it starts a team of OpenMP threads. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>

typedef void (*work)(void* data);
typedef void (*starter)(work body, void* data, unsigned threads, unsigned flags);

static int32_t teams;

/* NOLINTNEXTLINE(readability-identifier-naming): libgomp names it */
void GOMP_parallel(work body, void* data, unsigned threads, unsigned flags) {
  static starter real;
  if (!real) *(void**)&real = dlsym(RTLD_NEXT, "GOMP_parallel");
  if (threads != 1) ++teams;
  real(body, data, threads, flags);
}

/* For CALL_EXTERNAL: the count since it was last asked. */
int32_t count_teams(void) {
  const int32_t count = teams;
  teams = 0;
  return count;
}
