// What no kernel can exceed on this machine. Each function runs on the thread that calls it.

#include <stddef.h>
#include <stdint.h>

#ifdef __AVX512F__
#define VECTOR_BYTES 64
#else
#define VECTOR_BYTES 32
#endif

typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES)));

enum { kChains = 12, kStreams = 4 };

// Returns how many float operations that was.
double MultiplyAndAdd(int64_t steps, float* sink) {
  Floats chains[kChains];
  const Floats factor = (Floats){0} + *sink;
  for (int i = 0; i < kChains; ++i) chains[i] = factor + (float)i;
  for (int64_t step = 0; step < steps; ++step) {
#pragma GCC unroll 12
    for (int i = 0; i < kChains; ++i) chains[i] = chains[i] * factor + factor;
  }
  for (int i = 0; i < kChains; ++i) *sink += chains[i][0];
  return 2.0 * steps * kChains * VECTOR_BYTES / sizeof(float);
}

// Several streams at once keep more reads in flight than one does.
uint32_t ReadAll(const Words* memory, size_t bytes) {
  const size_t length = bytes / sizeof(Words) / kStreams;
  Words all = {0};
  for (size_t i = 0; i < length; ++i) {
#pragma GCC unroll 4
    for (int stream = 0; stream < kStreams; ++stream) all ^= memory[stream * length + i];
  }
  uint32_t word = 0;
  for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(uint32_t); ++lane) word ^= all[lane];
  return word;
}
