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

struct TenonContext;

/* Part of a buffer on a Vulkan device. For a DLTensor whose device type is
 * kDLVulkan, `data` is the VkBuffer and `byte_offset` the offset. */
typedef struct TenonRange {
  void* buffer; /* A VkBuffer, or null if `bytes` is 0. */
  uint64_t offset;
  uint64_t bytes;
} TenonRange;

typedef struct TenonBinding {
  const char* name;
  uint32_t is_written;
} TenonBinding;

enum { TENON_SHADER_FORMAT = 2, TENON_FAILURE_WORDS = 7 };

enum {
  /* Every access is proved in bounds, so the device need not check them. */
  TENON_SHADER_IN_BOUNDS = 1,
  /* A dispatch does not wait for its assertions. The next download or finish reports a failure,
   * and the shader must last until then. */
  TENON_SHADER_REPORTS_LATER = 2,
  /* A dispatch's scalars are followed by an int64_t, which is roughly the stores that it does. */
  TENON_SHADER_HAS_WORK = 4
};

/* A compute shader. Descriptor set 0 holds a storage buffer for each of
 * `bindings`; then, if it has `failures`, one for the first failure's number
 * (from 1) and three 64-bit values; then the scalars, unless they are pushed. */
typedef struct TenonShader {
  uint32_t format; /* TENON_SHADER_FORMAT. A later format only adds members. */
  uint32_t word_count;
  const uint32_t* words; /* SPIR-V, with the entry point "main". */
  uint64_t hash;         /* Of the words. */
  const char* features;  /* Vulkan's names for those it needs, each followed by a space. */
  const TenonBinding* bindings;
  const char* const* failures; /* A message for each assertion, where '\1' stands for a value. */
  uint32_t binding_count;
  uint32_t failure_count;
  uint32_t scalar_bytes; /* 8 for a 64-bit scalar and 4 for any other, with no padding. */
  uint32_t scalars_are_pushed;
  uint32_t shared_bytes;
  uint32_t workgroup_size[3];
  uint32_t flags; /* From format 2 on: any of the three above. */
} TenonShader;

/* Work for a Vulkan device, done in order. Each function takes the context that holds
 * the stream, and leaves any error there. One thread at a time may use it. */
typedef struct TenonStream {
  /* Returns a VkBuffer, or null. It may be released while work on it is pending. */
  void* (*allocate)(struct TenonContext* context, uint64_t bytes);
  void (*release)(struct TenonContext* context, void* buffer);
  int32_t (*upload)(struct TenonContext* context, const void* from, const TenonRange* to);
  /* Waits for the work before it. */
  int32_t (*download)(struct TenonContext* context, const TenonRange* from, void* to);
  /* Waits only for a shader that can fail. One with no words does nothing, except to fail if the
   * stream is too old for its format. */
  int32_t (*dispatch)(struct TenonContext* context, const TenonShader* shader,
                      const TenonRange* buffers, const void* scalars, const int64_t workgroups[3]);
  int32_t (*finish)(struct TenonContext* context);
  /* From format 2 on. Like `allocate` and `upload`, for bytes that have this hash and that nothing
   * writes. After its release the buffer is kept, for the next request of the same bytes. */
  void* (*constant)(struct TenonContext* context, const void* from, uint64_t bytes, uint64_t hash);
} TenonStream;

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
  TenonStream* stream; /* For a kernel that was compiled for Vulkan. */
  /* Code that was compiled for a profile calls this, unless it is null, before each of its loop
   * nests or dispatches. It gives their name, and null after the last. */
  void (*mark)(struct TenonContext* context, const char* name);
  void* mark_data;
  void* reserved[1]; /* Must be null. */
  char error[TENON_ERROR_BYTES];
} TenonContext;

/* A context with a thread pool and an allocator that reuses memory, or null. With
 * `threads` of 0 it uses TenonDefaultThreads(). Threads may share a context, but
 * then they share its error text too. */
TenonContext* TenonContextCreate(int32_t threads);
void TenonContextDestroy(TenonContext* context);

/* As many as the affinity mask and the cgroup's CPU quota allow. */
int32_t TenonDefaultThreads(void);

/* These two are in the Vulkan runtime. The first gives `context` a stream on the best device. */
int32_t TenonVulkanOpen(TenonContext* context);
void TenonVulkanClose(TenonContext* context);

#ifdef __cplusplus
}
#endif

#endif /* TENON_RUNTIME_ABI_H_ */
