#include "tenon/driver/lower_program.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"
#include "tenon/ir/program.h"
#include "tenon/ir/script/printer.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/program/host.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/schedule_text.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// Layers of a symbolic number of rows, which use two temporaries over and over.
PrimFunc Layers(int count, std::string_view first = "") {
  std::string text = absl::StrCat(R"(
def f(x: T.handle, W: T.Buffer((8, 8), "int32"), shift: T.int32, y: T.handle):
    n = T.int64()
    X = T.match_buffer(x, (n, 8), "int32"); Y = T.match_buffer(y, (n, 8), "int32")
    A = T.alloc_buffer((n, 8), "int32"); P = T.alloc_buffer((n, 8), "int32"))",
                                  first, R"(
    for i, j in T.grid(n, 8): A[i, j] = X[i, j])");
  for (int n = 0; n < count; ++n)
    text += R"(
    for i, j in T.grid(n, 8):
        P[i, j] = 0
        for k in range(8): P[i, j] += A[i, k] * W[k, j]
    for i, j in T.grid(n, 8): A[i, j] = P[i, j] % 97 + shift)";
  return Func(text + "\n    for i, j in T.grid(n, 8): Y[i, j] = A[i, j]");
}

Program Lowered(const PrimFunc& func, CompileLog log = {}) {
  return Must(LowerProgram(func, Must(HostOptions()), log));
}

TEST(LowerProgramTest, AVectorOfSymbolicLengthIsSharedInPartsThatEndWithIt) {
  LowerOptions options = Must(HostOptions());
  options.cpu.threads = 2;
  CompileLog log;
  Must(LowerProgram(Func(R"(
def f(X: T.Buffer(("n",)), S: T.Buffer(())):
    for i in range(len(X)): S[()] += X[i]
)"),
                    options, log));
  EXPECT_THAT(log.schedule, HasSubstr("sch.parallel("));
  EXPECT_THAT(log.schedule, HasSubstr("tail=\"shorten\""));
}

TEST(LowerProgramTest, MoreLayersAddCallsButNoKernels) {
  EXPECT_TRUE(Lowered(Layers(2)).kernels.empty());
  EXPECT_EQ(Lowered(Layers(40)).kernels.size(), Lowered(Layers(12)).kernels.size());
  EXPECT_EQ(Lowered(Layers(40)).calls.size(), 40);
}

TEST(LowerProgramTest, AProgramMeansWhatItsFunctionDoes) { Backends().ExpectAgreement(Layers(12)); }

TEST(LowerProgramTest, AnAssertionOfTheSizesIsStillChecked) {
  Backends backends;
  const PrimFunc func = Layers(12, "\n    assert n > 100, 'too few rows'");
  EXPECT_THAT(backends.Outcome(func, Must(HostOptions())), HasSubstr("too few rows"));
}

TEST(LowerProgramTest, ItsScheduleCanBeStoredAndReplayed) {
  const PrimFunc func = Layers(12);
  LowerOptions options = Must(HostOptions());
  CompileLog log;
  const std::string first = ToScript(AsModule(Must(LowerProgram(func, options, log))));
  std::string text = log.schedule;
  EXPECT_THAT(text, HasSubstr("sch.work_on_kernel(1)"));
  options.schedule = [&](Schedule& schedule) {
    return ApplyScheduleText(text, "f.schedule", schedule);
  };
  EXPECT_EQ(ToScript(AsModule(Must(LowerProgram(func, options, log)))), first);
  text += "sch.work_on_kernel(99)\n";
  EXPECT_THAT(MessageOf(LowerProgram(func, options, log)), HasSubstr("steps for kernel 99"));
}

}  // namespace
}  // namespace tenon
