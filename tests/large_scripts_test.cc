#include "tenon/tests/large_scripts.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/kernel.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/support.h"

// //benchmarks times these compilations. What would make them slow shows here as the size of the
// code.

namespace tenon {
namespace {

using testing::HasSubstr;

// It is the same on every machine.
int64_t LinesOfLlvm(const std::string& script) {
  LowerOptions options = {Must(DescribeCpu("x86-64-v4"))};
  options.cpu.threads = 2;
  return absl::c_count(Must(CompileAheadOfTime(Func(script), {options}, LlvmOutput::kIr)), '\n');
}

TEST(LargeScriptsTest, EachGivesTheInterpretersResults) {
  for (const auto& [name, make, count] : kLargeScripts) {
    const std::string script = make(count);
    const PrimFunc func =
        script.starts_with("SIDE") ? Func(script, {{"SIDE", "35"}}) : Func(script);
    CallData::Given sizes;
    for (const Var& size : func.sizes)
      sizes.emplace(size.name(), Scalar::FromInt(size.type(), 5 + sizes.size() % 3));
    CallData call = Must(CallData::Prepare(func, std::move(sizes), /*seed=*/1));
    const Reference reference = Must(Reference::Run(func, call));
    ASSERT_EQ(MessageOf(Must(Compile(func, Must(HostOptions()))).Run(call.Arguments(), nullptr)),
              "ok")
        << name;
    EXPECT_EQ(MessageOf(reference.Compare(call)), "ok") << name;
  }
}

TEST(LargeScriptsTest, AStageOrAnArgumentAddsLittleCode) {
  const auto lines_for_each = [](std::string (*make)(int), int count) {
    return (LinesOfLlvm(make(2 * count)) - LinesOfLlvm(make(count))) / count;
  };
  EXPECT_LT(lines_for_each(ClampedWindows, 6), 1000);
  EXPECT_LT(lines_for_each(ClampedCrosses, 6), 600);
  EXPECT_LT(lines_for_each(UpdatedArguments, 100), 80);
  EXPECT_LT(lines_for_each(ReadArguments, 100), 40);
  EXPECT_LT(lines_for_each(ConcatenationByChoices, 30), 80);
  EXPECT_EQ(lines_for_each(TableLookup, 4096), 0);
}

TEST(LargeScriptsTest, SymbolicSizesLeaveNoChecksInTheLoops) {
  CompileLog log;
  EXPECT_THAT(BodyOf(Must(Lower(Func(SymbolicConvolutions(2)), Must(HostOptions()), log))),
              testing::Not(HasSubstr("out of bounds")));
}

TEST(LargeScriptsTest, APaddingsTestGuardsItsLoadWithSizesOf32Bits) {
  const PrimFunc func = Func(R"(
def f(a: T.handle, b: T.handle):
    n = T.int32()
    A = T.match_buffer(a, (n,))
    B = T.match_buffer(b, (n + 2,))
    for i in range(n + 2):
        B[i] = T.if_then_else(1 <= i and i < n + 1, A[i - 1], 0.0)
)");
  CompileLog log;
  EXPECT_THAT(BodyOf(Must(Lower(func, Must(HostOptions()), log))),
              testing::Not(HasSubstr("out of bounds")));
}

TEST(LargeScriptsTest, ManyArgumentsAreEachCheckedOnEveryBackEnd) {
  const PrimFunc func = Func(UpdatedArguments(30));
  Backends().ExpectAgreement(func);
  const Kernel kernel = Must(Compile(func, Must(HostOptions())));
  CallData call = Must(CallData::Prepare(func, {}, /*seed=*/1));
  const std::vector<Argument> arguments = call.Arguments();
  DLTensor& tensor = *std::get<DLTensor*>(arguments[17]);
  const auto outcome = [&](const DLTensor& changed) {
    const DLTensor original = std::exchange(tensor, changed);
    const std::string message = MessageOf(kernel.Run(arguments, nullptr));
    EXPECT_EQ(message, MessageOf(Interpret(func, arguments)));
    tensor = original;
    return message;
  };
  DLTensor changed = tensor;
  changed.dtype.bits = 64;
  EXPECT_THAT(outcome(changed), HasSubstr("argument 'A17': must be float32, but is float64"));
  EXPECT_THAT(outcome(*std::get<DLTensor*>(arguments[3])),
              HasSubstr("argument 'A17': dimension 0 is 67, but must be 81"));
  changed = tensor;
  changed.data = std::get<DLTensor*>(arguments[29])->data;
  EXPECT_THAT(outcome(changed),
              testing::AllOf(HasSubstr("overlaps"), HasSubstr("'A17'"), HasSubstr("'A29'")));
}

TEST(LargeScriptsTest, LoopsNestAsDeepAsTheLimitSays) {
  const auto nested = [](int loops) {
    std::string script = "def f(A: T.Buffer(1, 'int32')):\n A[0] = 0\n";
    for (int n = 1; n <= loops; ++n)
      absl::StrAppend(&script, std::string(n, ' '), "for i", n, " in range(", n % 50 == 0 ? 2 : 1,
                      "):\n");
    return TryFunc(absl::StrCat(script, std::string(loops + 1, ' '), "A[0] += 1\n"));
  };
  Backends().ExpectEverywhere(Must(nested(195)), "8");
  EXPECT_THAT(MessageOf(nested(200)), HasSubstr("nested more than 200"));
}

TEST(LargeScriptsTest, AListHasAsManyItemsAsTheLimitSays) {
  EXPECT_EQ(MessageOf(TryFunc(TableLookup(65536))), "ok");
  EXPECT_THAT(MessageOf(TryFunc(TableLookup(65537))), HasSubstr("over 65536 items"));
}

}  // namespace
}  // namespace tenon
