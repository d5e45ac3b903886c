#ifndef TENON_TESTS_FUZZ_STEPS_H_
#define TENON_TESTS_FUZZ_STEPS_H_

#include <array>
#include <cstdint>
#include <string>

#include "tenon/tests/fuzz/choices.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::fuzz {

// How many steps of each kind were tried, and how many refused. It holds no pointers, so that
// processes can share it.
struct StepCounts {
  static constexpr int kMaxKinds = 48;
  std::array<int64_t, kMaxKinds> tried{};
  std::array<int64_t, kMaxKinds> refused{};

  // A line for each kind, and one for all.
  std::string Report() const;
};

// Tries a few steps on random blocks and loops, with no regard for whether they are legal.
void TryRandomSteps(Choices& choices, Schedule& schedule, StepCounts& counts);

}  // namespace tenon::fuzz

#endif  // TENON_TESTS_FUZZ_STEPS_H_
