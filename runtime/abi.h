/* How a compiled Tenon kernel is called, from C or C++:
 *
 *   int32_t kernel(TenonContext* context, DLTensor* a, ..., scalars...);
 *
 * It returns TENON_OK, or TENON_FAILED with the reason in context->error. The
 * arguments are checked before anything is written. */
#ifndef TENON_RUNTIME_ABI_H_
#define TENON_RUNTIME_ABI_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TENON_OK = 0, TENON_FAILED = 1 };
enum { TENON_ERROR_BYTES = 1024, TENON_ALLOCATION_ALIGNMENT = 64 };

/* Runs iterations [begin, end) of a parallel loop. */
typedef int32_t (*TenonTask)(void* closure, int64_t begin, int64_t end);

/* What a kernel needs from its surroundings. Use TenonContextCreate, or zero one
 * and fill in what you want to supply yourself. A kernel runs serially where
 * parallel_for is null, and uses the C library's memory where allocate and
 * release are. The context itself may be null too, which loses the error text. */
typedef struct TenonContext {
  /* Covers [0, count) with calls of `task`, on any threads, and returns the
   * status of one that failed. `work` is roughly the stores in one iteration. */
  int32_t (*parallel_for)(struct TenonContext* context, TenonTask task, void* closure,
                          int64_t count, int64_t work);
  /* Returns memory aligned to TENON_ALLOCATION_ALIGNMENT, or null. Any thread may call these. */
  void* (*allocate)(struct TenonContext* context, size_t bytes);
  void (*release)(struct TenonContext* context, void* memory);
  void* user_data;
  void* reserved[4]; /* Must be null. */
  char error[TENON_ERROR_BYTES];
} TenonContext;

/* A context with a thread pool and an allocator that reuses memory, or null. With
 * `threads` of 0 it uses TenonDefaultThreads(). Threads may share a context, but
 * then they share its error text too. */
TenonContext* TenonContextCreate(int32_t threads);
void TenonContextDestroy(TenonContext* context);

/* As many as the affinity mask and the cgroup's CPU quota allow. */
int32_t TenonDefaultThreads(void);

#ifdef __cplusplus
}
#endif

#endif /* TENON_RUNTIME_ABI_H_ */
