#include "tenon/runtime/context.h"

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "tenon/runtime/thread_pool.h"
#include "tenon/runtime/workspace.h"
#include "tenon/support/cpu_budget.h"

namespace tenon {
namespace {

struct DefaultContext : TenonContext {
  explicit DefaultContext(int threads) : TenonContext(), pool(threads) {
    parallel_for = [](TenonContext* self, TenonTask task, void* closure, int64_t count,
                      int64_t work) { return Of(self).pool.Run(task, closure, count, work); };
    allocate = [](TenonContext* self, size_t bytes) {
      return Of(self).workspace.Allocate(bytes, Of(self).pool.width());
    };
    release = [](TenonContext* /*self*/, void* memory) { Workspace::Release(memory); };
  }

  static DefaultContext& Of(TenonContext* context) {
    return *static_cast<DefaultContext*>(context);
  }

  ThreadPool pool;
  Workspace workspace;
};

}  // namespace

extern "C" TenonContext* TenonContextCreate(int32_t threads) {
  void* memory = std::aligned_alloc(alignof(DefaultContext), sizeof(DefaultContext));
  if (memory == nullptr) return nullptr;
  return std::construct_at(static_cast<DefaultContext*>(memory),
                           threads > 0 ? threads : CpuBudget());
}

extern "C" void TenonContextDestroy(TenonContext* context) {
  if (context == nullptr) return;
  std::destroy_at(&DefaultContext::Of(context));
  std::free(context);
}

extern "C" int32_t TenonDefaultThreads() { return CpuBudget(); }

}  // namespace tenon
