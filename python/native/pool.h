#ifndef TENON_PYTHON_NATIVE_POOL_H_
#define TENON_PYTHON_NATIVE_POOL_H_

#include <memory>

#include "tenon/runtime/abi.h"

namespace tenon::python {

// The process has one thread pool and one allocator, which all kernels share. The GIL guards which
// they are, so these functions and the constructor need it.

int ThreadCount();
// Calls that are running finish on the old pool.
void SetThreadCount(int threads);

// The context of one call. It uses the shared pool, and has an error text of its own.
class PoolContext {
 public:
  PoolContext();
  PoolContext(const PoolContext&) = delete;
  PoolContext& operator=(const PoolContext&) = delete;

  TenonContext* get() { return &context_; }

 private:
  std::shared_ptr<TenonContext> shared_;
  TenonContext context_{};
};

}  // namespace tenon::python

#endif  // TENON_PYTHON_NATIVE_POOL_H_
