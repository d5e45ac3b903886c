#include "tenon/ir/concurrently.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"

namespace tenon {
namespace {

size_t UsableCores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed)
                                                              : std::thread::hardware_concurrency();
}

}  // namespace

void Concurrently(size_t count, absl::FunctionRef<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t n = next++; n < count; n = next++) work(n);
  };
  // If no thread can be started, `std::async` defers the call, and this one does it all.
  const size_t threads = std::min(count, UsableCores());
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads) helpers.push_back(std::async(take_turns));
  take_turns();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace tenon
