#include "tenon/tests/conformance_cases.h"

#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

struct Value {
  const char* type;  // Of x and y.
  const char* x;
  const char* y;
  const char* expr;
  const char* expected;
};

constexpr Value kValues[] = {
    {"int32", "-2", "6", "T.truncdiv(6 * x + 3, 6)", "-1"},
    {"int32", "3", "-1", "4 * x + y < 12", "True"},
    {"int32", "0", "0", "T.min(8 * ((x + 7) // 8), T.max(x, 8))", "0"},
    {"int8", "-128", "3", "x // y", "-43"},
    {"int16", "-32768", "3", "x // y", "-10923"},
    {"int32", "-2147483648", "3", "x // y", "-715827883"},
    {"int8", "-128", "3", "x % y", "1"},
    {"int16", "-32768", "3", "x % y", "1"},
    {"int32", "-2147483648", "3", "x % y", "1"},
    {"int32", "1", "2", "(12 * x + 7) % 8 * 10 + (12 * y + 7) % 8", "37"},
    {"int32", "-2147483648", "-1", "x // y", "-2147483648"},
    {"int32", "-7", "3", "T.truncmod(x, y)", "-1"},
    {"int32", "7", "-3", "x % y", "-2"},
    {"int32", "-7", "3", "x // y * 10 + x % y", "-28"},
    {"int64", "7", "0", "x // y + x % y + T.truncdiv(x, y)", "0"},
    {"int32", "2147483647", "1", "x + y > x", "False"},
    {"int32", "1", "32", "x << y", "0"},
    {"int32", "-8", "-1", "x >> y", "-1"},
    {"uint32", "8", "33", "x >> y", "0"},
    {"int64", "2 ** 40", "0", "T.clz(x) * 100 + T.clz(y)", "2364"},
    {"int8", "-1", "0", "T.popcount(x)", "8"},
    {"float32", "2", "'nan'", "T.max(x, y)", "nan"},
    {"float32", "'nan'", "2", "T.max(x, y)", "nan"},
    {"float32", "-2", "0", "x * 0.0", "-0.0"},
    {"float32", "'inf'", "0", "T.isnan(x - x) and T.isnan(x * y)", "True"},
    {"float32", "'nan'", "0", "x != y and T.bool(x)", "True"},
    {"float32", "'nan'", "1e30", "T.int32(x) + T.int32(y)", "2147483647"},
    {"float64", "1 + 2 ** -11 + 2 ** -40", "0", "T.float64(T.float16(x))", "1.0009765625"},
    {"int64", "257 * 2 ** 54 + 1", "0", "T.int64(T.bfloat16(x)) >> 54", "258"},
    {"float32", "1", "1e8", "x + y - y", "0.0"},
    {"int32", "2 ** 24 + 1", "0", "T.int32(T.float32(x))", "16777216"},
    {"float32", "'inf'", "0", "T.isnan(x + -x)", "True"},
    {"float16", "2048", "1", "x + y + y", "2048.0"},
    {"float32", "1e-10", "0", "T.abs(T.erf(x) - 1.128379e-10) < 1e-16", "True"},
    {"float32", "100", "0", "T.tanh(x) + T.sigmoid(y)", "1.5"},
    {"float32", "-2", "3", "T.pow(x, y)", "-8.0"},
    {"float32", "0", "0", "T.pow(x, y)", "1.0"},
    {"float32", "4.5", "5.5", "T.round(x) * 10 + T.round(y)", "46.0"},
    {"float32", "-7.5", "2", "x // y * 10 + x % y", "-39.5"},
    {"float32", "1", "0", "T.reinterpret('uint32', x)", "1065353216"},
};

ConformanceCase AsLiteralsAndFromMemory(const Value& value) {
  const std::string literals =
      absl::Substitute("x = T.$0($1); y = T.$0($2)", value.type, value.x, value.y);
  const PrimFunc typed =
      Func(absl::StrCat("def f():\n ", literals, "; T.evaluate(", value.expr, ")"));
  const std::string result = StatementsOf(typed.body).back().As<Evaluate>()->value.type().name();
  return {absl::StrCat(literals, "; ", value.expr),
          Func(absl::Substitute(R"(
def f(Out: T.Buffer((4,), "$0")):
    In = T.alloc_buffer((2, 100000), "$1")
    $2
    Out[0] = $3
    for i in range(100000):
        In[0, i] = x
        In[1, i] = y
    for i in range(1, 4):
        x = In[0, i * 30000]
        y = In[1, i * 30000]
        Out[i] = $3
)",
                                result, value.type, literals, value.expr)),
          absl::StrJoin(std::vector<std::string>(4, value.expected), " ")};
}

// Every pair of some awkward values of a type.
CallData::Given AwkwardPairs(DataType type) {
  std::vector<Scalar> values = {Scalar::Lowest(type), Scalar::Highest(type),
                                Scalar::FromBits(type, 1)};
  for (const double x : {0.0, -0.0, -1.0, 2.0, 2.5, -7.0, 0.3, 31.0, 64.0, 300.7, 65519.0, 1e10,
                         HUGE_VAL, -HUGE_VAL, std::nan("")}) {
    values.push_back(Scalar::FromDouble(type, x));
  }
  const int64_t count = values.size();
  Tensor pairs = Must(Tensor::Zeros(type, {2, count * count}));
  for (int64_t i = 0; i < count * count; ++i) {
    pairs.Set(i, values[i / count]);
    pairs.Set(count * count + i, values[i % count]);
  }
  CallData::Given given;
  given.emplace("In", std::move(pairs));
  return given;
}

constexpr DataType kTypes[] = {kBool,   kInt8,   kInt16,   kInt32,    kInt64,   kUInt8,  kUInt16,
                               kUInt32, kUInt64, kFloat16, kBFloat16, kFloat32, kFloat64};

std::vector<std::string> OperationsOn(DataType type) {
  std::vector<std::string> exprs = {
      "x + y",  "x - y", "x * y",       "T.Div(x, y)", "T.Mod(x, y)", "x // y", "x % y",
      "x // 4", "x % 4", "T.min(x, y)", "T.max(x, y)", "x == y",      "x != y", "x < y",
      "x <= y", "x > y", "x >= y",      "x and not y", "-x"};
  for (int i = 0; i <= static_cast<int>(Intrinsic::kClz); ++i) {
    const IntrinsicInfo& info = InfoOf(static_cast<Intrinsic>(i));
    const bool for_floats =
        info.signature == Signature::kFloat || info.signature == Signature::kFloatTest;
    // The one that may or may not be fused has no single right result.
    if (static_cast<Intrinsic>(i) == Intrinsic::kMultiplyAdd) continue;
    if (for_floats == type.is_float() || info.signature == Signature::kNumber) {
      exprs.push_back(
          absl::StrCat("T.", info.name, std::array{"(x)", "(x, y)", "(x, y, x)"}[info.arity - 1]));
    }
  }
  for (const DataType other : kTypes) exprs.push_back(absl::StrCat("T.", other.name(), "(x)"));
  return exprs;
}

// The sign and payload of a NaN are unspecified.
bool AreSame(const Scalar& a, const Scalar& b) {
  return a == b || (std::isnan(a.ToDouble()) && std::isnan(b.ToDouble()));
}

// Vulkan may flush denormals, and divides, takes roots and does maths to within a few ULP. It may
// round the product in a T.fma.
bool VulkanMayGive(const Scalar& ours, const Scalar& right, std::string_view expr, const Scalar& x,
                   const Scalar& y) {
  const DataType type = x.type();
  if (!type.is_float()) return false;
  const double least_normal =
      type == kFloat64 ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min();
  const auto is_denormal = [&](const Scalar& value) {
    return value.ToDouble() != 0 && std::fabs(value.ToDouble()) < least_normal;
  };
  const bool quotient_underflows =
      expr == "x // y" && std::fabs(x.ToDouble()) < least_normal * std::fabs(y.ToDouble());
  if (is_denormal(x) || is_denormal(y) || quotient_underflows ||
      (ours.ToDouble() == 0 && std::fabs(right.ToDouble()) < std::numeric_limits<float>::min() &&
       right.ToDouble() != 0))
    return true;
  if (expr.starts_with("T.fma")) {
    const Scalar product =
        Scalar::FromDouble(type.bits == 16 ? kFloat32 : type, x.ToDouble() * y.ToDouble());
    if (AreSame(ours,
                Scalar::FromDouble(type, product.ToDouble() + x.ToDouble()).CastTo(ours.type())))
      return true;
  }
  const std::optional<Intrinsic> maths = FindIntrinsic(expr.substr(2, expr.find('(') - 2));
  const bool rounds = expr.starts_with("T.Div") ||
                      (maths && (*maths < Intrinsic::kFloor ||
                                 (*maths >= Intrinsic::kPow && *maths <= Intrinsic::kHypot)));
  return rounds && std::isfinite(right.ToDouble()) &&
         std::signbit(ours.ToDouble()) == std::signbit(right.ToDouble()) &&
         std::fabs(ours.ToDouble() - right.ToDouble()) <=
             std::ldexp(std::fabs(right.ToDouble()), 3 - SignificandBits(type));
}

ConformanceCase AllOperations(DataType type, std::string_view loop) {
  const std::vector<std::string> exprs = OperationsOn(type);
  // Integers in an int64 and floats in a float64 lose nothing.
  std::string script = absl::Substitute(R"(
def f(In: T.Buffer((2, 324), "$0"), Ints: T.Buffer(($1, 324), "int64"), Floats: T.Buffer(($1, 324), "float64")):
  for o in T.thread_binding(81, "blockIdx.x"):
    for i in $2(o * 4, o * 4 + 4):
      x = In[0, i]; y = In[1, i]
)",
                                        type.name(), exprs.size(), loop);
  for (size_t e = 0; e < exprs.size(); ++e) {
    const PrimFunc typed =
        Func(absl::Substitute("def f(x: T.$0, y: T.$0): T.evaluate($1)", type.name(), exprs[e]));
    absl::StrAppend(
        &script,
        typed.body.As<Evaluate>()->value.type().is_float() ? "      Floats[" : "      Ints[", e,
        ", i] = ", exprs[e], "\n");
  }
  return {absl::StrCat("operations on ", type.name(), " in ", loop), Func(script), "", exprs};
}

struct Program {
  const char* name;
  const char* script;
  const char* expected;
};

constexpr Program kPrograms[] = {
    {"RampOverZero",
     "def f(A: T.Buffer(4, 'int32')):\n A[0:4] = T.Ramp(1, 1, 4) // T.Broadcast(A[0] * 0, 4)",
     "0 0 0 0"},
    {"AVariableThatIsAnIndexHasOneValue", R"(
def f(A: T.Buffer(2, "int32")):
    for i in range(30000, 30002):
        big = i * 100000
        A[big // 100000 - 30000] = big // 100000
)",
     "30000 30001"},
    {"DataWrapsWhereAnIndexDoesNot", R"(
def f(A: T.Buffer(2, "int32")):
    for i in range(30000, 30002):
        A[i * 100000 // 100000 - 30000] = i * 100000 // 100000
)",
     "-12950 -12949"},
    {"WideComparison", R"(
def f(Wrong: T.Buffer((), "int32")):
    Wrong[()] = 0
    for z, f in T.grid(5, 14336):
        Wrong[()] += (512 * (f // 512) + f % 512 < 3584 * z) != (f // 512 < 7 * z)
)",
     "0"},
    {"GuardedLoads", R"(
def f(A: T.Buffer(3, "int32")):
    for i in range(3):
        A[i] = T.if_then_else(i < 0 and A[i - 10 ** 9] > 0, A[i + 10 ** 9], i)
)",
     "0 1 2"},
    {"VectorizedReduction",
     "def f(S: T.Buffer(())):\n S[()] = 0\n for k in T.vectorized(16): S[()] += 1", "16.0"},
    {"EmptyReduction", R"(
def f(A: T.Buffer((2, 0)), B: T.Buffer((0, 3)), C: T.Buffer((2, 3))):
    for k, i, j in T.grid(0, 2, 3):
        with T.block():
            vk, vi, vj = T.axis.remap("RSS", [k, i, j])
            T.where(k < 0 and j < 2)
            with T.init():
                C[vi, vj] = 7
            C[vi, vj] += A[vi, vk] * B[vk, vj]
)",
     "7.0 7.0 0.0 7.0 7.0 0.0"},
    {"BoolsAreBytes", R"(
def f(B: T.Buffer(7, "bool")):
    for i in range(7):
        B[i] = i == 0 or i >= 3
    for i in range(5):
        B[i] = not B[i]
)",
     "False True True False False True True"},
    {"WhileAndSteps", R"(
def f(A: T.Buffer(5, "int32")):
    for i in range(4, -1, -1):
        A[i] = 1
        while A[i] < 10 * i:
            A[i] *= 3
)",
     "1 27 27 81 81"},
    {"VectorTypesAndViews", R"(
def f(A: T.Buffer(2, "int32x2")):
    Flat = T.decl_buffer((4,), "int32", data=A.data)
    A[0] = T.Ramp(1, 1, 2)
    A[1] = T.Shuffle([A[0], 9], [2, 1])
    Flat[0] = T.load("int32", A.data, 2) + 1
)",
     "10 2 9 2"},
    {"NarrowLoopBounds", R"(
def f(Count: T.Buffer(3, "int32")):
    Count[0:3] = 0
    for i in range(T.int8(-100), T.int8(100)):
        Count[0] += 1
    for i in range(T.uint8(Count[0]), T.uint8(2)):
        Count[1] += 1
    for i in range(T.uint8(6), T.uint8(2), -1):
        Count[2] += 1
)",
     "200 0 4"},
    {"NothingToDo", R"(
def f(A: T.Buffer((2, 0)), B: T.Buffer((0, 3)), C: T.Buffer((2, 3)), Empty: T.Buffer(0), Most: T.Buffer(())):
    for i, j in T.grid(2, 3):
        C[i, j] = 0
        for k in range(0):
            C[i, j] += A[i, k] * B[k, j]
    for i in range(0):
        Empty[i] = 1
    One = T.alloc_buffer(())
    One[()] = -5
    with T.block():
        with T.init():
            Most[()] = T.min_value("float32")
        Most[()] = T.max(Most[()], One[()])
)",
     "0.0 0.0 0.0 0.0 0.0 0.0 -5.0"},
    {"AHashedIndexWraps", R"(
def f(S: T.Buffer((), "int32")):
    H = T.alloc_buffer((1024,), "int32")
    S[()] = 0
    for i in range(300):
        H[T.uint32(i) * T.uint32(2654435761) // 4194304] = i
    for i in range(300):
        S[()] += H[T.uint32(i) * T.uint32(2654435761) // 4194304]
)",
     "44850"},
    {"InitSeesTheFirstUpdatesAxes", R"(
def f(C: T.Buffer(2, "int32")):
    for i, k in T.grid(2, 5):
        with T.block():
            vi, vk = T.axis.remap("SR", [i, k])
            T.where(k >= 3)
            with T.init():
                C[vi] = vk * 100
            C[vi] += vk
)",
     "307 307"},
    {"NestedParallelLoops", R"(
def f(S: T.Buffer(3, "int64")):
    for i in T.parallel(3):
        Row = T.alloc_buffer((50000,), "int64")
        for j in T.parallel(50000):
            Row[j] = i + j
        S[i] = 0
        for j in range(50000):
            S[i] += Row[j]
)",
     "1249975000 1250025000 1250075000"},
};

}  // namespace

bool ConformanceCase::NeedsSpecialValues() const {
  return absl::StrContains(name, "'inf'") || absl::StrContains(name, "'nan'") ||
         absl::StrContains(expected, "-0.0");
}

CallData ConformanceCase::Inputs() const {
  return Must(
      operations.empty()
          ? CallData::Prepare(func, {}, /*seed=*/1)
          : CallData::Prepare(func, AwkwardPairs(func.params[0].buffer->dtype), std::nullopt));
}

std::string ConformanceCase::Fault(const CallData& results, bool is_from_vulkan) const {
  if (operations.empty()) {
    const std::string text = OutputText(func, results);
    return text == expected ? "" : absl::StrCat(text, " is not ", expected);
  }
  CallData interpreted = Inputs();
  if (const absl::Status status = Interpret(func, interpreted.Arguments(), {.strict_fp = true});
      !status.ok())
    return MessageOf(status);
  const Tensor& pairs = interpreted.tensor(0);
  const int64_t count = pairs.shape()[1];
  for (const size_t output : {1, 2}) {
    for (int64_t i = 0; i < results.tensor(output).size(); ++i) {
      const Scalar ours = results.tensor(output).Get(i);
      const Scalar right = interpreted.tensor(output).Get(i);
      const Scalar x = pairs.Get(i % count);
      const Scalar y = pairs.Get(count + i % count);
      const std::string& expr = operations[i / count];
      if (!AreSame(ours, right) && !(is_from_vulkan && VulkanMayGive(ours, right, expr, x, y)))
        return absl::StrCat(expr, " at ", x.ToString(), ", ", y.ToString(), " is ", ours.ToString(),
                            ", not ", right.ToString());
    }
  }
  return "";
}

std::vector<ConformanceCase> ConformanceCases() {
  std::vector<ConformanceCase> cases;
  absl::c_transform(kValues, std::back_inserter(cases), AsLiteralsAndFromMemory);
  for (const DataType type : kTypes) {
    for (const char* loop : {"range", "T.vectorized"}) cases.push_back(AllOperations(type, loop));
  }
  for (const auto& [name, script, expected] : kPrograms)
    cases.push_back({name, Func(script), expected});
  return cases;
}

}  // namespace tenon
