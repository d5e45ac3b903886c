#include "tenon/driver/compile.h"

#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/read_script.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

constexpr std::string_view kScript = R"(
@T.prim_func
def scale(A: T.Buffer((100, 1000)), factor: T.float32):
    for i, j in T.grid(100, 1000):
        A[i, j] = factor * j
)";

TEST(CompileTest, ThreadsCompileAndCallAtOnce) {
  const ContextPtr context(TenonContextCreate(2));
  const auto work = [&](double factor) {
    const Kernel kernel =
        Must(Compile(Must(SelectFunction(Must(ReadScript(kScript)))), Must(HostOptions())));
    Tensor a = Must(Tensor::Zeros(kFloat32, {100, 1000}));
    const Argument arguments[] = {a.AsDLTensor(), Scalar::FromDouble(kFloat32, factor)};
    for (int i = 0; i < 50; ++i) EXPECT_EQ(MessageOf(kernel.Run(arguments, context.get())), "ok");
    EXPECT_EQ(a.Get(a.size() - 1).ToDouble(), 999 * factor);
    EXPECT_THAT(MessageOf(kernel.Run(std::span(arguments).first(1))),
                testing::HasSubstr("takes 2 argument(s)"));
  };
  std::thread other(work, 2);
  work(3);
  other.join();
}

TEST(CompileTest, SeveralFunctionsNeedANameUnlessOneIsMain) {
  const auto select = [](std::string_view second) {
    return SelectFunction(
        Must(ReadScript(absl::StrCat(kScript, "@T.prim_func\ndef ", second, "(): pass"))));
  };
  EXPECT_EQ(Must(select("main")).name, "main");
  EXPECT_THAT(MessageOf(select("other")),
              testing::HasSubstr("choose with --func from: scale, other"));
}

TEST(CompileTest, TakesASumFarLongerThanAnyPassCouldRecurse) {
  const std::string sum = absl::StrJoin(std::vector<std::string>(20000, "x"), " + ");
  const PrimFunc func =
      Must(ReadScript("@T.prim_func\ndef f(x: T.int32) -> T.int32:\n  return " + sum)).functions[0];
  CallData::Given given;
  given.emplace("x", Scalar::FromInt(kInt32, 3));
  CallData call = Must(CallData::Prepare(func, std::move(given), 1));
  ASSERT_EQ(MessageOf(Must(Compile(func, Must(HostOptions()))).Run(call.Arguments())), "ok");
  EXPECT_EQ(OutputText(func, call), "60000");
}

}  // namespace
}  // namespace tenon
