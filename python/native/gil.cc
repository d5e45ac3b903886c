#include "tenon/python/native/gil.h"

#include <unistd.h>

#include <utility>

#include "absl/cleanup/cleanup.h"

namespace tenon::python {
namespace {

// Once Python is exiting, it ends a daemon thread that asks for the GIL by unwinding its stack.
// That would run destructors without the GIL, so the thread sleeps until the process ends instead.
[[gnu::noinline]] void TakeGil(PyThreadState* state) {
  absl::Cleanup sleep_forever = [] {
    while (true) pause();
  };
  PyEval_RestoreThread(state);
  std::move(sleep_forever).Cancel();
}

}  // namespace

GilReleased::~GilReleased() { TakeGil(state_); }

void CheckSignals() {
  PyThreadState* state = PyGILState_GetThisThreadState();
  if (state == nullptr) return;
  TakeGil(state);
  const absl::Cleanup release = [] { PyEval_SaveThread(); };
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
}

}  // namespace tenon::python
