// Sums of a hundred million float32 values, which a single accumulator gets wrong in the second
// digit.

#include <cstdint>
#include <random>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/function.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

constexpr int64_t kTerms = 100'000'000;

// Uniform in [100, 101).
std::vector<float>& Terms() {
  static auto& terms = *new std::vector<float>([] {
    std::vector<float> values(kTerms);
    std::minstd_rand random(1);
    for (float& value : values) value = 100 + static_cast<float>(random() % 65536) / 65536;
    return values;
  }());
  return terms;
}

// The sum of `term` of every `stride`th value, from the `first`, in double.
double Exactly(int64_t first, int64_t count, int64_t stride,
               absl::FunctionRef<double(double)> term) {
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += term(Terms()[first + i * stride]);
  return sum;
}

// `body` reads A, of that shape, and writes S.
void ExpectSums(std::vector<int64_t> shape, std::string_view body,
                const std::vector<double>& expected) {
  const PrimFunc func = Func(absl::StrFormat("def f(A: T.Buffer((%s,)), S: T.Buffer(%d)):%s",
                                             absl::StrJoin(shape, ", "), expected.size(), body));
  DLTensor terms = {
      Terms().data(), {kDLCPU, 0}, static_cast<int>(shape.size()), {kDLFloat, 32, 1}, shape.data()};
  const auto check = [&](const LowerOptions& options) {
    Tensor sums = Must(Tensor::Zeros(kFloat32, {std::ssize(expected)}));
    const ContextPtr context(TenonContextCreate(options.cpu.threads));
    const std::vector<Argument> arguments = {&terms, sums.AsDLTensor()};
    ASSERT_EQ(MessageOf(Must(Compile(func, options)).Run(arguments, context.get())), "ok");
    for (int64_t i = 0; i < sums.size(); ++i)
      EXPECT_NEAR(sums.Get(i).ToDouble() / expected[i], 1, 1e-6)
          << i << " with " << options.cpu.threads << " threads";
  };
  LowerOptions options = Must(HostOptions());
  for (const int threads : {1, 2, 64}) {
    options.cpu.threads = threads;
    check(options);
  }
  options.auto_schedule = false;
  check(options);
}

double Itself(double value) { return value; }

TEST(LongSumsTest, AlongARow) {
  ExpectSums({1, kTerms}, R"(
    for i in range(1):
        S[i] = 0
        for k in range(100000000):
            S[i] += A[i, k]
)",
             {Exactly(0, kTerms, 1, Itself)});
}

TEST(LongSumsTest, AlongRowsAndDownColumns) {
  for (const int64_t sums : {1, 4, 100}) {
    const int64_t length = kTerms / sums;
    std::vector<double> rows;
    std::vector<double> columns;
    for (int64_t i = 0; i < sums; ++i) {
      rows.push_back(Exactly(i * length, length, 1, Itself));
      columns.push_back(Exactly(i, length, sums, Itself));
    }
    constexpr std::string_view kBody = R"(
    for i in range($0):
        S[i] = 0
    for $1:
        S[i] += $2
)";
    ExpectSums({sums, length},
               absl::Substitute(kBody, sums,
                                absl::StrFormat("i, k in T.grid(%d, %d)", sums, length), "A[i, k]"),
               rows);
    ExpectSums({length, sums},
               absl::Substitute(kBody, sums,
                                absl::StrFormat("k, i in T.grid(%d, %d)", length, sums), "A[k, i]"),
               columns);
  }
}

TEST(LongSumsTest, AsADotProduct) {
  ExpectSums({kTerms}, R"(
    S[0] = 0
    for k in range(100000000):
        S[0] += A[k] * A[k]
)",
             {Exactly(0, kTerms, 1, [](double value) { return value * value; })});
}

TEST(LongSumsTest, AMeanAndAVariance) {
  const double mean = Exactly(0, kTerms, 1, Itself) / kTerms;
  const double variance =
      Exactly(0, kTerms, 1, [&](double value) { return (value - mean) * (value - mean); }) / kTerms;
  ExpectSums({kTerms}, R"(
    S[0] = 0
    for k in range(100000000):
        S[0] += A[k]
    S[0] = S[0] / 100000000.0
    S[1] = 0
    for k in range(100000000):
        S[1] += (A[k] - S[0]) * (A[k] - S[0])
    S[1] = S[1] / 100000000.0
)",
             {mean, variance});
}

}  // namespace
}  // namespace tenon
