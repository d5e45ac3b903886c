#ifndef TENON_TESTS_SCHEDULE_FIXTURE_H_
#define TENON_TESTS_SCHEDULE_FIXTURE_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon {

// Three stages of a symbolic size: B = 2A, C = B times W summed over k, and D = C + its neighbour.
class ScheduleFixture : public testing::Test {
 protected:
  ScheduleFixture();

  // Starts again from another script.
  void Use(std::string_view script, bool strict_fp = false);
  // Applies a schedule's text, and returns the error or "ok".
  std::string Try(std::string_view steps);
  Var Loop(std::string_view name) const { return VarNamed(schedule_.func(), name); }
  const Buffer& BufferAt(size_t param) const { return schedule_.func().params[param].buffer; }
  std::string Body() const { return BodyOf(schedule_.func()); }

  // Whatever a test did, the function still means the same.
  void TearDown() override { ExpectSameMeaning(original_, schedule_.func()); }

  PrimFunc original_;
  Schedule schedule_;
};

}  // namespace tenon

#endif  // TENON_TESTS_SCHEDULE_FIXTURE_H_
