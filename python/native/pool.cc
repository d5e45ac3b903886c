#include "tenon/python/native/pool.h"

#include <cstddef>
#include <cstdint>
#include <new>

#include "tenon/runtime/context.h"

namespace tenon::python {
namespace {

struct Pool {
  explicit Pool(int threads) : threads(threads), context(ContextPtr(TenonContextCreate(threads))) {
    if (context == nullptr) throw std::bad_alloc();
  }

  int threads;
  std::shared_ptr<TenonContext> context;
};

// It is never destroyed, since a daemon thread may be in a call when the process exits.
Pool& ThePool() {
  static Pool& pool = *new Pool(TenonDefaultThreads());
  return pool;
}

TenonContext* SharedBy(TenonContext* own) { return static_cast<TenonContext*>(own->user_data); }

}  // namespace

int ThreadCount() { return ThePool().threads; }

void SetThreadCount(int threads) {
  if (threads != ThreadCount()) ThePool() = Pool(threads);
}

PoolContext::PoolContext() : shared_(ThePool().context) {
  context_.user_data = shared_.get();
  context_.parallel_for = [](TenonContext* own, TenonTask task, void* closure, int64_t count,
                             int64_t work) {
    return SharedBy(own)->parallel_for(SharedBy(own), task, closure, count, work);
  };
  context_.allocate = [](TenonContext* own, size_t bytes) {
    return SharedBy(own)->allocate(SharedBy(own), bytes);
  };
  context_.release = [](TenonContext* own, void* memory) {
    SharedBy(own)->release(SharedBy(own), memory);
  };
}

}  // namespace tenon::python
