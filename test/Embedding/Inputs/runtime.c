// Stands in for MLIR's CUDA and ROCm wrappers. It runs no kernel, but prints a
// launch's arguments as the PTX or the AMD metadata of the kernel declares
// them.

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *code;

void *mgpuModuleLoadJIT(const char *text, int level) {
  code = text;
  return &code;
}
void mgpuModuleUnload(void *module) {}
const char *mgpuModuleGetFunction(void *module, const char *name) {
  return strstr(code, name) ? name : "missing";
}
void *mgpuStreamCreate(void) { return NULL; }
void mgpuStreamSynchronize(void *stream) {}
void mgpuStreamDestroy(void *stream) {}

/// Moves `at` past the next parameter's declaration. Returns its size, or 0.
static long nextParameter(const char **at, bool *isPointer) {
  bool isPTX = strstr(code, ".entry") != NULL;
  const char *marker = isPTX ? "\t.param ." : " .size:";
  const char *found = strstr(*at, marker);
  if (!found)
    return 0;
  found += strlen(marker);
  *at = found;
  if (isPTX) {
    *isPointer = strncmp(found, "u64 .ptr", strlen("u64 .ptr")) == 0;
    return strtol(found + 1, NULL, 10) / 8;
  }
  char kind[32] = "";
  sscanf(strstr(found, ".value_kind:"), ".value_kind: %31s", kind);
  *isPointer = strcmp(kind, "global_buffer") == 0;
  return strncmp(kind, "hidden", strlen("hidden")) ? strtol(found, NULL, 10)
                                                   : 0;
}

void mgpuLaunchKernel(const char *name, intptr_t gridX, intptr_t gridY,
                      intptr_t gridZ, intptr_t x, intptr_t y, intptr_t z,
                      int32_t sharedBytes, void *stream, void **arguments,
                      void **extra, size_t count) {
  printf("%s: block %" PRIdPTR " %" PRIdPTR " %" PRIdPTR "\n", name, x, y, z);
  const char *at = code;
  bool isPointer = false;
  for (size_t i = 0; i < count; ++i) {
    long bytes = nextParameter(&at, &isPointer);
    int64_t value = 0;
    memcpy(&value, arguments[i], bytes);
    if (isPointer)
      printf("pointer to %" PRId32 "\n", **(int32_t **)arguments[i]);
    else
      printf("%ld bytes: %" PRId64 "\n", bytes, value);
  }
  puts(nextParameter(&at, &isPointer) ? "the kernel wants more" : "end");
}
