#include "tenon/transforms/program/waits.h"

#include <cstddef>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/program.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::IsEmpty;
using testing::UnorderedElementsAre;

// A model that calls three kernels in turn: a check, `middle` and a plain store.
Program ModelWith(std::string_view middle) {
  Program program{Func("def f(A: T.Buffer(4, 'int32')): A[0] = 0")};
  program.entry.directives.is_model = true;
  for (const std::string_view body :
       {std::string_view("assert A[t] > 0"), middle, std::string_view("A[t] = 1")}) {
    program.calls.push_back({program.kernels.size(), {program.entry.params[0].buffer}});
    program.kernels.push_back({Func(absl::StrCat(
        "def f(A: T.Buffer(4, 'int32')):\n for t in T.thread_binding(4, 'threadIdx.x'):\n  ",
        body))});
  }
  return program;
}

TEST(WaitsTest, ChecksShareOneWaitAtTheEnd) {
  const Waits waits = Waits::Of(ModelWith("assert A[t] < 9"));
  EXPECT_THAT(waits.late_kernels, UnorderedElementsAre(0, 1));
  EXPECT_THAT(waits.before_calls, UnorderedElementsAre(3));
}

TEST(WaitsTest, WrongDataNeverSaysHowLongALoopRuns) {
  for (const char* loop :
       {"while A[t] > 0: A[t] -= 1", "n = A[t] * 2\n  for k in range(n): A[t] += k"})
    EXPECT_THAT(Waits::Of(ModelWith(loop)).before_calls, UnorderedElementsAre(1)) << loop;
}

TEST(WaitsTest, AScriptStopsAtItsFirstFailure) {
  Program script = ModelWith("A[t] = 2");
  script.entry.directives.is_model = false;
  EXPECT_THAT(Waits::Of(script).late_kernels, IsEmpty());
}

}  // namespace
}  // namespace tenon
