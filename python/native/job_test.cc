#include "tenon/python/native/job.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <memory>
#include <stdexcept>
#include <thread>

#include "gtest/gtest.h"
#include "tenon/support/check.h"

namespace tenon::python {
namespace {

void Ignore() {}

TEST(Job, GivesItsResult) {
  EXPECT_EQ(*ResultOfJob([](const IsCancelled&) { return std::make_unique<int>(7); }, Ignore), 7);
}

TEST(Job, PassesOnABrokenInvariant) {
  EXPECT_THROW(RunJob([](const IsCancelled&) { FailInvariant("broken"); }, Ignore),
               std::logic_error);
}

TEST(Job, IsCancelledByAnInterruptionAndAForkWaitsForIt) {
  MakeForksWaitForJobs();
  const auto has_ended = std::make_shared<std::atomic<bool>>(false);
  const auto work = [has_ended](const IsCancelled& is_cancelled) {
    while (!is_cancelled()) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    *has_ended = true;
  };
  EXPECT_THROW(RunJob(work, [] { throw std::runtime_error("interrupted"); }), std::runtime_error);
  const pid_t child = fork();
  if (child == 0) _exit(*has_ended ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace tenon::python
