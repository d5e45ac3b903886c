// The rules under "Meaning" in docs/language.md, each with the value that NumPy gives, in the
// interpreter and on every back end.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/kernel.h"
#include "tenon/driver/read_script.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/scalar.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// An element's value, from its position in row-major order.
using Values = std::function<double(int64_t)>;
using Named = std::map<std::string, Values>;

constexpr double kLeastFloat = std::numeric_limits<float>::lowest();

Values All(double value) {
  return [=](int64_t) { return value; };
}

// Evenly spread, and the same each time that an element is asked for.
Values Spread(double low, double high) {
  return
      [=](int64_t i) { return low + (high - low) * static_cast<double>(i * 7919 % 1024) / 1024; };
}

class MeaningTest : public testing::Test {
 protected:
  // `tolerance` is absolute.
  void Expect(std::string_view script, const Named& inputs, const Named& expected,
              double tolerance = 0) {
    const PrimFunc func = Func(script);
    CallData call = CallWith(func, inputs);
    ASSERT_EQ(MessageOf(Interpret(func, call.Arguments())), "ok");
    EXPECT_EQ(FirstDifference(func, call, expected, tolerance), "") << "the interpreter";
    for (const auto& [name, options] : backends_.all()) {
      call = CallWith(func, inputs);
      ASSERT_EQ(MessageOf(backends_.Run(func, options, call)), "ok") << name;
      EXPECT_EQ(FirstDifference(func, call, expected, tolerance), "") << name;
    }
  }

  Backends backends_;

 private:
  static CallData CallWith(const PrimFunc& func, const Named& inputs) {
    const CallData shapes = Must(CallData::Prepare(func, {}, /*seed=*/1));
    CallData::Given given;
    for (size_t p = 0; p < func.params.size(); ++p) {
      const auto values = inputs.find(func.params[p].name());
      if (values == inputs.end()) continue;
      Tensor tensor = Must(shapes.tensor(p).WithStrides({}));
      for (int64_t i = 0; i < tensor.size(); ++i)
        tensor.Set(i, Scalar::FromDouble(kFloat64, values->second(i)).CastTo(tensor.dtype()));
      given.emplace(values->first, std::move(tensor));
    }
    return Must(CallData::Prepare(func, std::move(given), /*seed=*/1));
  }

  static std::string FirstDifference(const PrimFunc& func, const CallData& call,
                                     const Named& expected, double tolerance) {
    for (const size_t p : OutputsOf(func)) {
      const Values& values = expected.at(func.params[p].name());
      for (int64_t i = 0; i < call.tensor(p).size(); ++i) {
        const double x = call.tensor(p).Get(i).CastTo(kFloat64).ToDouble();
        const double y = values(i);
        if (x != y && !(std::fabs(x - y) <= tolerance) && !(std::isnan(x) && std::isnan(y)))
          return absl::StrFormat("%s[%d] is %.9g, not %.9g", func.params[p].name(), i, x, y);
      }
    }
    return "";
  }
};

TEST_F(MeaningTest, FullyMaskedRowsOfAttentionGiveTheMeanOfTheValues) {
  const Values v = Spread(-1, 1);
  const auto mean = [&](int64_t element) {
    double sum = 0;
    for (int k = 0; k < 96; ++k) sum += v(k * 32 + element % 32);
    return sum / 96;
  };
  Expect(R"(
def f(Q: T.Buffer((8, 32)), K: T.Buffer((96, 32)), V: T.Buffer((96, 32)), Z: T.Buffer((8, 96)), O: T.Buffer((8, 32))):
    S = T.alloc_buffer((8, 96))
    X = T.alloc_buffer((8, 96))
    M = T.alloc_buffer(8)
    E = T.alloc_buffer((8, 96))
    D = T.alloc_buffer(8)
    for i, j in T.grid(8, 96):
        S[i, j] = 0.0
        for k in range(32):
            S[i, j] += Q[i, k] * K[j, k]
    for i, j in T.grid(8, 96):
        X[i, j] = (S[i, j] + Z[i, j]) * 0.17677669
    for i in range(8):
        M[i] = T.min_value("float32")
        for k in range(96):
            M[i] = T.max(M[i], X[i, k])
    for i, j in T.grid(8, 96):
        E[i, j] = T.exp(X[i, j] - M[i])
    for i in range(8):
        D[i] = 0.0
        for k in range(96):
            D[i] += E[i, k]
    for i, j in T.grid(8, 32):
        O[i, j] = 0.0
        for k in range(96):
            O[i, j] += E[i, k] / D[i] * V[k, j]
)",
         {{"V", v}, {"Z", All(kLeastFloat)}}, {{"O", mean}}, 1e-6);
}

TEST_F(MeaningTest, AProductIsTheSameEachTimeItIsComputed) {
  Expect(R"(
def f(A: T.Buffer((64, 300)), S: T.Buffer(64)):
    M = T.alloc_buffer(64)
    for i in range(64):
        M[i] = T.min_value("float32")
        for k in range(300):
            M[i] = T.max(M[i], A[i, k] * 0.3)
    for i in range(64):
        S[i] = 0.0
        for k in range(300):
            S[i] += T.exp(A[i, k] * 0.3 - M[i])
)",
         {{"A", All(-1e9)}}, {{"S", All(300)}});
  Expect(R"(
def f(A: T.Buffer(4096), B: T.Buffer(4096), D: T.Buffer(4096)):
    for i in range(4096):
        D[i] = T.sqrt(A[i] * A[i] - B[i] * B[i])
)",
         {{"A", Spread(0.1, 0.7)}, {"B", Spread(0.1, 0.7)}}, {{"D", All(0)}});
}

TEST_F(MeaningTest, FmaRoundsOnce) {
  // Vulkan lets a device round twice, as lavapipe may.
  const PrimFunc func = Func(R"(
def f(O: T.Buffer(19)):
    for i in range(19):
        x = T.float32(i + 1) * 0.000244140625 + 1.0
        O[i] = T.fma(x, x, 0.0 - x * x) * 16777216.0
)");
  const std::string expected = Interpreted(func);
  EXPECT_THAT(expected, testing::StartsWith("1.0 0.0 1.0"));
  for (const auto& [name, options] : backends_.all()) {
    if (!options.gpu) EXPECT_EQ(backends_.Outcome(func, options), expected) << name;
  }
}

TEST_F(MeaningTest, AQuotientThatIsWholeIsExact) {
  Expect(R"(
def f(A: T.Buffer((64, 164)), B: T.Buffer((64, 82))):
    X = T.alloc_buffer(82)
    for x in range(82):
        X[x] = T.float32(x * 164) / 82.0
    for y, x in T.grid(64, 82):
        B[y, x] = A[y, T.int32(X[x])]
)",
         {{"A", [](int64_t i) { return i % 164; }}}, {{"B", [](int64_t i) { return i % 82 * 2; }}});
  const Values position = [](int64_t i) { return i; };
  Expect(R"(
def f(A: T.Buffer(4096), S: T.Buffer(1), Q: T.Buffer(4096), B: T.Buffer(4096, "int32")):
    for i in range(4096):
        Q[i] = A[i] / S[0]
    for i in range(4096):
        B[i] = T.int32(T.floor(Q[i]))
)",
         {{"A", [](int64_t i) { return 41 * i; }}, {"S", All(41)}},
         {{"Q", position}, {"B", position}});
}

TEST_F(MeaningTest, ConstantsThatCancelStillRound) {
  Expect(R"(
def f(A: T.Buffer(4096), B: T.Buffer(4096)):
    for i in range(4096):
        B[i] = (A[i] + 12582912.0) + -12582912.0
)",
         {{"A", All(25.019)}}, {{"B", All(25)}});
}

TEST_F(MeaningTest, SumsOfHalfFloatsAccumulateInFloat32) {
  const Values uniform = Spread(0, 1);
  const auto dot = [&](int64_t element) {
    double sum = 0;
    for (int k = 0; k < 4096; ++k)
      sum += uniform(element / 8 * 4096 + k) * uniform(k * 8 + element % 8);
    return sum;
  };
  Expect(R"(
def f(A: T.Buffer((4, 4096), "float16"), B: T.Buffer((4096, 8), "float16"), C: T.Buffer((4, 8), "float16")):
    for i, j in T.grid(4, 8):
        C[i, j] = 0
        for k in range(4096):
            C[i, j] += A[i, k] * B[k, j]
)",
         {{"A", uniform}, {"B", uniform}}, {{"C", dot}}, 0.51);
  for (const std::string_view dtype : {"float16", "bfloat16"}) {
    for (const std::string_view loops : {"i, k in T.grid(8, 16384)", "k, i in T.grid(16384, 8)"}) {
      Expect(absl::Substitute(R"(
def f(A: T.Buffer((8, 16384), "$0"), S: T.Buffer(8, "$0")):
    for i in range(8):
        S[i] = 0
    for $1:
        S[i] += A[i, k]
)",
                              dtype, loops),
             {{"A", All(0.5)}}, {{"S", All(8192)}});
    }
  }
}

TEST_F(MeaningTest, ALongSumKeepsItsSmallTerms) {
  Expect(R"(
def f(A: T.Buffer(300000), M: T.Buffer(1)):
    M[0] = 0
    for i in range(300000):
        M[0] += A[i]
    M[0] = M[0] / 300000.0
)",
         {{"A", All(100.3)}}, {{"M", All(100.3)}}, 2e-4);
}

TEST_F(MeaningTest, AFloatProductKeepsItsOrder) {
  Expect(R"(
def f(A: T.Buffer((16, 1024)), P: T.Buffer(16)):
    for i in range(16):
        P[i] = 1.0
        for k in range(1024):
            P[i] *= A[i, k]
)",
         {{"A", [](int64_t i) { return i % 2 == 0 ? 256 : 1.0 / 256; }}}, {{"P", All(1)}});
}

TEST_F(MeaningTest, MinAndMaxPassNanOn) {
  // Row r has its NaN in column r, and the last row has none.
  const auto element = [](int64_t i) -> double {
    if (i / 255 == i % 255) return NAN;
    return i % 255 == 0 ? 100 : 1;
  };
  Expect(R"(
def f(A: T.Buffer((256, 255)), Most: T.Buffer(256), Least: T.Buffer(256)):
    for i in range(256):
        Most[i] = T.min_value("float32")
        for k in range(255):
            Most[i] = T.max(Most[i], A[i, k])
    for i in range(256):
        Least[i] = T.max_value("float32")
        for k in range(255):
            Least[i] = T.min(A[i, k], Least[i])
)",
         {{"A", element}},
         {{"Most", [](int64_t i) { return i < 255 ? NAN : 100; }},
          {"Least", [](int64_t i) { return i < 255 ? NAN : 1; }}});
  Expect(R"(
def f(A: T.Buffer(1003), B: T.Buffer(1003), C: T.Buffer(1003)):
    for i in range(1003):
        B[i] = T.max(A[i], 0.0)
        C[i] = T.min(6.0, T.max(0.0, A[i]))
)",
         {{"A", All(NAN)}}, {{"B", All(NAN)}, {"C", All(NAN)}});
}

TEST_F(MeaningTest, ASumThatNothingStartsIsRefusedAtItsRead) {
  const PrimFunc func = Func(R"(
def f(A: T.Buffer((20000, 64)), B: T.Buffer(20000)):
    Sum = T.alloc_buffer(20000)
    for i, k in T.grid(20000, 64):
        Sum[i] += A[i, k]
    for i in range(20000):
        B[i] = Sum[i] - Sum[19999 - i] * 0.5
)");
  for (const auto& [name, options] : backends_.all()) {
    EXPECT_THAT(backends_.Outcome(func, options), testing::StartsWith("test.tir:5:9: error: "))
        << name;
  }
}

TEST_F(MeaningTest, ATemporaryNeverShowsAnEarlierCallsData) {
  const PrimFunc func = Func(R"(
def f(A: T.Buffer(20000), B: T.Buffer(20000)):
    Kept = T.alloc_buffer(20000)
    for i in range(20000):
        if A[i] > 0.0:
            Kept[i] = A[i]
    for i in range(20000):
        B[i] = Kept[19999 - i]
)");
  const Kernel kernel = Must(Compile(func, Must(HostOptions())));
  const ContextPtr context(TenonContextCreate(2));
  for (const uint64_t seed : {1, 2}) {
    CallData call = Must(CallData::Prepare(func, {}, seed));
    ASSERT_EQ(MessageOf(kernel.Run(call.Arguments(), context.get())), "ok");
    for (int64_t i = 0; i < 20000; ++i)
      ASSERT_EQ(call.tensor(1).Get(i).ToDouble(),
                std::max(call.tensor(0).Get(19999 - i).ToDouble(), 0.0));
  }
}

TEST_F(MeaningTest, AVariableHasOneValueWhereverItIsUsed) {
  Expect(R"(
def f(A: T.Buffer(1000, "int32"), B: T.Buffer(4096, "int32")):
    for i in range(4096):
        h = i * 1103515245 % 1000
        B[i] = A[h] - h
)",
         {{"A", [](int64_t i) { return i; }}}, {{"B", All(0)}});
}

TEST_F(MeaningTest, SignedAndUnsignedMixByValue) {
  Expect(R"(
def f(A: T.Buffer(1024, "int8"), U: T.Buffer(1024, "uint8"), B: T.Buffer(1024, "bool"), C: T.Buffer(1024, "int32")):
    for i in range(1024):
        B[i] = A[i] < U[i]
        C[i] = A[i] * U[i]
)",
         {{"A", All(-5)}, {"U", All(4)}}, {{"B", All(1)}, {"C", All(-20)}});
  Expect(R"(
def f(A: T.Buffer(8, "int32"), U: T.Buffer(8, "uint64"), B: T.Buffer(8, "bool"), C: T.Buffer(8, "bool")):
    for i in range(8):
        B[i] = A[i] < U[i]
        C[i] = U[i] <= A[i]
)",
         {{"A", All(-5)}, {"U", All(4)}}, {{"B", All(1)}, {"C", All(0)}});
}

TEST_F(MeaningTest, ATableCanBeViewedInsideABlock) {
  constexpr std::string_view kScript = R"(
def f(A: T.Buffer(4, "int32"), B: T.Buffer(4, "int32")):
    Twice = T.alloc_buffer(4, "int32")
    primes = T.allocate_const([2, 3, 5, 7], "int32", [4])
    for i in range(4):
        with T.block("twice"):
            v = T.axis.remap("S", [i])
            Primes = T.Buffer((4,), "int32", data=primes)
            T.reads(A[v], Primes[v])
            T.writes(Twice[v])
            Twice[v] = 2 * A[v] * Primes[v]
    for i in range(4):
        B[i] = Twice[i]
)";
  Expect(kScript, {{"A", All(5)}},
         {{"B", [](int64_t i) { return std::array{20, 30, 50, 70}[i]; }}});
  const PrimFunc completed =
      Must(ReadScript(absl::StrCat("@T.prim_func", kScript), "test.tir")).functions[0];
  ExpectSameMeaning(completed, completed);
}

TEST_F(MeaningTest, ALargeTableIsLookedUp) {
  Expect(R"(
def f(A: T.Buffer(1000, "uint16"), O: T.Buffer(1000)):
    table = T.allocate_const([k / 2 for k in range(65536)], "float32", [65536])
    Halves = T.Buffer((65536,), "float32", data=table)
    for i in range(1000):
        O[i] = Halves[T.int32(A[i])]
)",
         {{"A", [](int64_t i) { return i * 65; }}},
         {{"O", [](int64_t i) { return static_cast<double>(i) * 32.5; }}});
}

TEST_F(MeaningTest, ALookUpInAFewEntriesFollowsTheOuterLoop) {
  Expect(
      "def f(A: T.Buffer(64), X: T.Buffer(64, 'int32'), Y: T.Buffer((40, 64))):\n"
      " for i, j in T.grid(40, 64): Y[i, j] = A[(X[j] & 7) ^ i]",
      {{"A", [](int64_t i) { return i; }}, {"X", [](int64_t j) { return j * 5; }}},
      {{"Y", [](int64_t n) { return (n * 5 & 7) ^ (n / 64); }}});
}

TEST_F(MeaningTest, VectorsOfFloatsSaturateAsIntegers) {
  constexpr std::array<double, 16> kValues = {
      NAN,   INFINITY, -INFINITY, 0x1p31, -0x1p31, 0x1p32, 0x1p31 - 128, 0x1p32 - 256,
      -0.75, 127.5,    -128.5,    255.5,  256,     -32769, 65535.5,      -1};
  for (const char* from : {"float32", "float64"}) {
    for (const auto& [to, low, high] : {std::tuple("int8", -128.0, 127.0),
                                        {"uint8", 0, 255},
                                        {"int16", -32768, 32767},
                                        {"int32", -0x1p31, 0x1p31 - 1},
                                        {"uint32", 0, 0x1p32 - 1}}) {
      SCOPED_TRACE(absl::StrCat(from, " to ", to));
      Expect(absl::Substitute("def f(A: T.Buffer(64, '$0'), B: T.Buffer(64, '$1')):\n for i in "
                              "range(64): B[i] = T.$1(A[i])",
                              from, to),
             {{"A", [&](int64_t i) { return kValues[i % 16]; }}},
             {{"B", [&](int64_t i) {
                 return i % 16 == 0 ? 0 : std::clamp(std::trunc(kValues[i % 16]), low, high);
               }}});
    }
  }
}

}  // namespace
}  // namespace tenon
