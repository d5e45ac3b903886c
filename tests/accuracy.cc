#include "tenon/tests/accuracy.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "absl/algorithm/container.h"
#include "absl/strings/str_format.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/ir/rewrite.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

struct Function {
  Intrinsic intrinsic;
  long double (*exact)(long double, long double);
};

#define UNARY(intrinsic, formula) \
  {Intrinsic::intrinsic, [](long double x, long double) { return formula; }}
constexpr Function kFunctions[] = {UNARY(kExp, expl(x)),        UNARY(kExp2, exp2l(x)),
                                   UNARY(kExp10, powl(10, x)),  UNARY(kLog, logl(x)),
                                   UNARY(kLog2, log2l(x)),      UNARY(kLog10, log10l(x)),
                                   UNARY(kLog1p, log1pl(x)),    UNARY(kErf, erfl(x)),
                                   UNARY(kSin, sinl(x)),        UNARY(kCos, cosl(x)),
                                   UNARY(kTan, tanl(x)),        UNARY(kAsin, asinl(x)),
                                   UNARY(kAcos, acosl(x)),      UNARY(kAtan, atanl(x)),
                                   UNARY(kSinh, sinhl(x)),      UNARY(kCosh, coshl(x)),
                                   UNARY(kTanh, tanhl(x)),      UNARY(kAsinh, asinhl(x)),
                                   UNARY(kAcosh, acoshl(x)),    UNARY(kAtanh, atanhl(x)),
                                   UNARY(kRsqrt, 1 / sqrtl(x)), UNARY(kSigmoid, 1 / (1 + expl(-x))),
                                   {Intrinsic::kPow, powl},     {Intrinsic::kAtan2, atan2l},
                                   {Intrinsic::kHypot, hypotl}};
#undef UNARY

// Every pair of special values, then random ones of all sizes, near 1, and near multiples of pi
// / 2.
std::vector<std::pair<double, double>> Operands(DataType type) {
  const double most = Scalar::Highest(type).ToDouble();
  const double least = Scalar::FromBits(type, 1).ToDouble();
  const double special[] = {0.0, -0.0, 1,    -1,    2,     -2,       3,         0.5,
                            10,  1000, most, -most, least, HUGE_VAL, -HUGE_VAL, std::nan("")};
  std::vector<std::pair<double, double>> pairs;
  for (const double x : special) {
    for (const double y : special) pairs.emplace_back(x, y);
  }
  std::mt19937_64 random(1);
  const auto within = [&](double limit) { return (std::ldexp(random() >> 11, -52) - 1) * limit; };
  const auto any = [&] { return Scalar::FromBits(type, random()).ToDouble(); };
  for (int i = 0; i < 600; ++i) {
    pairs.emplace_back(any(), any());
    pairs.emplace_back(within(1), within(1));
    pairs.emplace_back(within(5), within(50));
    pairs.emplace_back(within(std::log(most) + 2), within(3));
    pairs.emplace_back(1 + within(0.4), within(2 * std::log(most)));
    pairs.emplace_back(i * i * (i % 2 == 0 ? 1 : 997) * std::numbers::pi / 2, i % 5);
  }
  return pairs;
}

}  // namespace

std::vector<Intrinsic> MathsFunctions() {
  std::vector<Intrinsic> all(std::size(kFunctions));
  absl::c_transform(kFunctions, all.begin(), [](const Function& each) { return each.intrinsic; });
  return all;
}

std::vector<Scalar> EvaluateMaths(Intrinsic intrinsic, DataType type,
                                  const std::vector<std::pair<double, double>>& operands,
                                  MathsRunner run) {
  const int64_t count = operands.size();
  PrimFunc func = Func(absl::Substitute(R"(
def f(In: T.Buffer((2, $0), "$1"), Out: T.Buffer($0, "$1")):
    for i in range($0):
        x = In[0, i]; y = In[1, i]
        Out[i] = T.pow(x, y)
)",
                                        count, type.name()));
  func.body = RewriteEach<Call>(func.body, [&](Call call, const Expr& /*expr*/) {
    call.callee = intrinsic;
    if (intrinsic != Intrinsic::kPow && intrinsic != Intrinsic::kAtan2 &&
        intrinsic != Intrinsic::kHypot)
      call.args.pop_back();
    return Expr(std::move(call));
  });
  std::vector<uint64_t> memory(3 * count);
  const auto at = [&](int64_t element) {
    return reinterpret_cast<char*>(memory.data()) + element * type.bytes();
  };
  for (int64_t i = 0; i < count; ++i) {
    Scalar::FromDouble(type, operands[i].first).Write(at(i));
    Scalar::FromDouble(type, operands[i].second).Write(at(count + i));
  }
  int64_t shape[] = {2, count};
  DLTensor in{at(0), {kDLCPU, 0}, 2, type.ToDLPack(), shape};
  DLTensor out{at(2 * count), {kDLCPU, 0}, 1, type.ToDLPack(), shape + 1};
  EXPECT_EQ(MessageOf(run(func, std::vector<Argument>{&in, &out})), "ok");
  std::vector<Scalar> results(count);
  for (int64_t i = 0; i < count; ++i) results[i] = Scalar::Read(type, at(2 * count + i));
  return results;
}

void ExpectAccurate(Intrinsic intrinsic, MathsRunner run) {
  const Function* function = absl::c_find_if(
      kFunctions, [&](const Function& each) { return each.intrinsic == intrinsic; });
  for (const DataType type : {kFloat32, kFloat64}) {
    const auto rounded = [&](long double x) {
      return Scalar::FromDouble(type, static_cast<double>(x)).ToDouble();
    };
    const std::vector<std::pair<double, double>> operands = Operands(type);
    const std::vector<Scalar> results = EvaluateMaths(intrinsic, type, operands, run);
    for (size_t i = 0; i < operands.size(); ++i) {
      const auto [x, y] = operands[i];
      const long double exact = function->exact(rounded(x), rounded(y));
      const double right = rounded(exact);
      const double ours = results[i].ToDouble();
      const double ulp = std::max(
          std::ldexp(1.0, std::clamp(std::ilogb(right), -2000, 2000) + 1 - SignificandBits(type)),
          Scalar::FromBits(type, 1).ToDouble());
      const bool agrees =
          std::isnan(right)
              ? std::isnan(ours)
              : std::signbit(ours) == std::signbit(right) &&
                    (ours == right || (std::isfinite(right) && fabsl(ours - exact) <= 4 * ulp));
      ASSERT_TRUE(agrees) << absl::StrFormat("%s at %a, %a is %a, not %a", type.name(), x, y, ours,
                                             right);
    }
  }
}

}  // namespace tenon
