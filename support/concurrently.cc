#include "tenon/support/concurrently.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "tenon/support/cpu_budget.h"

namespace tenon {

void Concurrently(size_t count, absl::FunctionRef<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t n = next++; n < count; n = next++) work(n);
  };
  // If no thread can be started, `std::async` defers the call, and this one does it all.
  const size_t threads = count < 2 ? count : std::min<size_t>(count, CpuBudget());
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads) helpers.push_back(std::async(take_turns));
  take_turns();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace tenon
