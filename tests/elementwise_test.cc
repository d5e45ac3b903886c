// Random elementwise formulas over several stages must give the interpreter's very bits.

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/scalar.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/tests/fuzz/choices.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using fuzz::Choices;

constexpr int kCases = 150;
constexpr int kInputs = 3;

// Writes a script whose stages each apply a random formula to the inputs and the earlier stages.
class ScriptWriter {
 public:
  explicit ScriptWriter(Choices& choices) : choices_(choices) {}

  std::string Write() {
    dtype_ = choices_.From<std::string>({"float32", "float32", "float64", "float16"});
    const std::string shape = choices_.From<std::string>({"(3, 67)", "(16, 32)", "(33, 5)"});
    std::string parameters = absl::StrFormat("s: T.%s", dtype_);
    std::string body;
    std::string loops;
    for (int n = 0; n < kInputs; ++n) {
      absl::StrAppendFormat(&parameters, ", X%d: T.Buffer(%s, '%s')", n, shape, dtype_);
    }
    const int64_t last = kInputs + 1 + choices_.Below(4);
    for (buffers_ = kInputs; buffers_ <= last; ++buffers_) {
      if (buffers_ == last || choices_.OneIn(3)) {
        absl::StrAppendFormat(&parameters, ", X%d: T.Buffer(%s, '%s')", buffers_, shape, dtype_);
      } else {
        absl::StrAppendFormat(&body, "    X%d = T.alloc_buffer(%s, '%s')\n", buffers_, shape,
                              dtype_);
      }
      absl::StrAppendFormat(&loops, "    for i, j in T.grid%s:\n        X%d[i, j] = %s\n", shape,
                            buffers_, Formula(3));
    }
    return absl::StrCat("def f(", parameters, "):\n", body, loops);
  }

 private:
  std::string Leaf() {
    switch (choices_.Below(8)) {
      case 0:
        return "s";
      case 1:
        return absl::StrFormat(
            "T.%s(%s)", dtype_,
            choices_.From<std::string>({"3", "0.1", "-1", "41", "0", "2", "1024.5"}));
      case 2:
        return absl::StrFormat("X%d[i, 0]", choices_.Below(buffers_));
      case 3:
        return absl::StrFormat("X%d[i, j]", buffers_ - 1);
      default:
        return absl::StrFormat("X%d[i, j]", choices_.Below(buffers_));
    }
  }

  std::string Formula(int depth) {
    if (depth == 0 || choices_.OneIn(8)) return Leaf();
    const std::string a = Formula(depth - 1);
    switch (choices_.Below(10)) {
      case 0:
        return absl::StrFormat("T.%s(%s)", choices_.From<std::string>({"sqrt", "floor"}), a);
      case 1:
        return absl::StrFormat("T.%s(T.%s(%s))", dtype_,
                               choices_.From<std::string>(
                                   {"float16", "bfloat16", "float32", "float64", "int32", "uint8"}),
                               a);
      case 2: {
        const std::string name = choices_.From<std::string>({"min", "max"});
        return absl::StrFormat("T.%s(%s, %s)", name, a, Formula(depth - 1));
      }
      default: {
        const char op = choices_.From({'+', '-', '*', '*', '/'});
        return absl::StrFormat("(%s %c %s)", a, op, Formula(depth - 1));
      }
    }
  }

  Choices& choices_;
  std::string dtype_;
  int64_t buffers_ = 0;  // How many a formula may read.
};

// Random, with a few of the values that formulas most often get wrong.
CallData Inputs(const PrimFunc& func, Choices& choices) {
  const CallData random = Must(CallData::Prepare(func, {}, /*seed=*/choices.Below(1000)));
  CallData::Given given;
  for (int n = 1; n <= kInputs; ++n) {
    Tensor input = Must(random.tensor(n).WithStrides({}));
    for (const double value :
         std::array<double, 8>{NAN, INFINITY, -INFINITY, 0.0, -0.0, 3e38, 1e-40, 60000})
      input.Set(choices.Below(input.size()), Scalar::FromDouble(input.dtype(), value));
    given.emplace(func.params[n].name(), std::move(input));
  }
  return Must(CallData::Prepare(func, std::move(given), /*seed=*/1));
}

TEST(ElementwiseTest, TheAutomaticScheduleGivesTheInterpretersBits) {
  const ContextPtr context(TenonContextCreate(2));
  for (int seed = 0; seed < kCases; ++seed) {
    Choices choices(Choices::FromSeed(seed));
    const std::string script = ScriptWriter(choices).Write();
    SCOPED_TRACE(script);
    const PrimFunc func = Func(script);
    CallData expected = Inputs(func, choices);
    CallData actual = Must(expected.Copy());
    ASSERT_EQ(MessageOf(Interpret(func, expected.Arguments())), "ok");
    const LowerOptions options =
        seed % 3 == 0 ? LowerOptions{Must(DescribeCpu("x86-64"))} : Must(HostOptions());
    ASSERT_EQ(MessageOf(Must(Compile(func, options)).Run(actual.Arguments(), context.get())), "ok");
    for (const size_t p : OutputsOf(func)) {
      for (int64_t i = 0; i < actual.tensor(p).size(); ++i) {
        const double x = actual.tensor(p).Get(i).ToDouble();
        const double y = expected.tensor(p).Get(i).ToDouble();
        // Which NaN an operation gives is not part of its meaning.
        ASSERT_TRUE(std::isnan(y) ? std::isnan(x)
                                  : std::bit_cast<uint64_t>(x) == std::bit_cast<uint64_t>(y))
            << func.params[p].name() << " has " << x << " at " << i << ", not " << y;
      }
    }
  }
}

}  // namespace
}  // namespace tenon
