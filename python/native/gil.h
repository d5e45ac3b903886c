#ifndef TENON_PYTHON_NATIVE_GIL_H_
#define TENON_PYTHON_NATIVE_GIL_H_

#include <utility>

#include "nanobind/nanobind.h"
#include "tenon/python/native/job.h"

namespace tenon::python {

// Lets other Python threads run while it lives.
class GilReleased {
 public:
  GilReleased() : state_(PyEval_SaveThread()) {}
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;
  ~GilReleased();

 private:
  PyThreadState* state_;
};

template <class Work>
auto WithoutGil(Work work) {
  const GilReleased released;
  return work();
}

// On a thread that has released the GIL, runs Python's signal handlers, and throws what one raises.
void CheckSignals();

// Runs `work` as a job that Ctrl-C can end, with the GIL released meanwhile.
template <class Work>
auto InJob(Work work) {
  return WithoutGil([&] { return ResultOfJob(std::move(work), CheckSignals); });
}

}  // namespace tenon::python

#endif  // TENON_PYTHON_NATIVE_GIL_H_
