#ifndef TENON_PYTHON_NATIVE_JOB_H_
#define TENON_PYTHON_NATIVE_JOB_H_

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace tenon::python {

using IsCancelled = std::function<bool()>;

// Runs the compiler on a thread of its own, which has a full stack whatever the caller's is, and
// waits for it. Meanwhile it calls `poll` now and then. If that throws, as it does for Ctrl-C, the
// job is cancelled and ends in the background, so `work` must own all that it uses.
//
// A fork waits until no job is running, since LLVM's locks would stay taken in the child. So does
// the exit, which destroys LLVM's globals.
void RunJob(std::function<void(const IsCancelled&)> work, void (*poll)());

// The same for work that has a result.
template <class Work>
auto ResultOfJob(Work work, void (*poll)()) {
  auto result = std::make_shared<std::optional<std::invoke_result_t<Work, IsCancelled>>>();
  RunJob([result, work = std::move(work)](
             const IsCancelled& is_cancelled) mutable { result->emplace(work(is_cancelled)); },
         poll);
  return std::move(**result);
}

// These set up the two waits. Call the first once, and the second on the thread that is about to
// exit.
void MakeForksWaitForJobs();
void StopJobsAtExit();

}  // namespace tenon::python

#endif  // TENON_PYTHON_NATIVE_JOB_H_
