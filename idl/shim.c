/* What CALL_EXTERNAL loads. It holds no state and no threads, so /UNLOAD is safe; it passes each
 * call to libcubekiln, which stays in memory. docs/idl.md describes the calls. */

#include <dlfcn.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "io/isolated_loading.h"

enum { status_file_error = 3, size_of_vector = 1, byte_type = 1 };

typedef int32_t (*dispatch_function)(const char* entry, int argc, void* argv[]);

static dispatch_function core;

/* Returns NULL and leaves the reason to dlerror. */
static dispatch_function load_core(void) {
  Dl_info self;
  char path[PATH_MAX] = CKN_CORE;
  if (core != NULL) return core;
  const char* slash = dladdr((void*)&core, &self) != 0 ? strrchr(self.dli_fname, '/') : NULL;
  if (slash != NULL) {
    (void)snprintf(path, sizeof path, "%.*s/%s", (int)(slash - self.dli_fname), self.dli_fname,
                   CKN_CORE);
  }
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL | CKN_ISOLATED);
  if (library != NULL) *(void**)&core = dlsym(library, "ckn_idl_dispatch");
  return core;
}

#define ENTRY(name)                                                                       \
  __attribute__((visibility("default"))) int32_t ckn_idl_##name(int argc, void* argv[]) { \
    return load_core() != NULL ? core(#name, argc, argv) : status_file_error;             \
  }

ENTRY(run)
ENTRY(step)
ENTRY(cancel)
ENTRY(layout)
ENTRY(allocate)
ENTRY(copy)
ENTRY(free)

/* Without the library, the only text there is to give is why it did not load. */
__attribute__((visibility("default"))) int32_t ckn_idl_text(int argc, void* argv[]) {
  if (load_core() != NULL) return core("text", argc, argv);
  if (argc != 3 || argv[1] == NULL || argv[2] == NULL) return -1;
  const int64_t* size = argv[1];
  if (size[0] != size_of_vector || size[2] != byte_type || size[1] != size[3] || size[1] < 1)
    return -1;
  /* NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps it for each thread */
  return snprintf(argv[2], (size_t)size[1], "libcubekiln did not load: %s", dlerror());
}
