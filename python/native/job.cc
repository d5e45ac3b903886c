#include "tenon/python/native/job.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <thread>

#include "absl/cleanup/cleanup.h"

namespace tenon::python {
namespace {

// How long Ctrl-C may go unnoticed.
constexpr std::chrono::milliseconds kPollTime(20);

// Globals, because the handlers for a fork and for the exit take no argument.
std::mutex start_gate;
std::atomic<int> running_jobs = 0;
std::atomic<bool> is_exiting = false;

void CloseGate() {
  start_gate.lock();
  while (running_jobs > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void OpenGate() { start_gate.unlock(); }

}  // namespace

void RunJob(std::function<void(const IsCancelled&)> work, void (*poll)()) {
  const auto is_abandoned = std::make_shared<std::atomic<bool>>(false);
  std::packaged_task<void()> task([work = std::move(work), is_abandoned] {
    work([is_abandoned] { return *is_abandoned || is_exiting; });
  });
  std::future<void> done = task.get_future();
  {
    const std::scoped_lock lock(start_gate);
    ++running_jobs;
    absl::Cleanup undo = [] { --running_jobs; };
    std::thread([task = std::move(task)]() mutable {
      // The task's results go first, since freeing code takes locks too.
      std::exchange(task, {})();
      --running_jobs;
    }).detach();
    std::move(undo).Cancel();
  }
  const absl::Cleanup abandon = [&] { *is_abandoned = true; };
  while (done.wait_for(kPollTime) != std::future_status::ready) poll();
  done.get();
}

void MakeForksWaitForJobs() { pthread_atfork(CloseGate, OpenGate, OpenGate); }

void StopJobsAtExit() {
  // An exiting thread's own variables are destroyed before any global is.
  thread_local const absl::Cleanup at_exit = [] {
    is_exiting = true;
    CloseGate();
  };
}

}  // namespace tenon::python
