#include "tenon/ir/script/parser.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kClean = R"(from tvm.script import tir as T
N = 4
@T.prim_func
def f(A: T.Buffer((N * 2,), "float32")):
    for i in range(N):
        A[i] = T.float32(1)
)";

std::string WithBody(std::string_view body) {
  return absl::StrCat(
      "def f(A: T.Buffer((4, 4)), h: T.float16, d: T.float64, b: T.int8, u: T.uint32, n: "
      "T.int64):\n  ",
      body);
}

std::string TypeOf(std::string_view expr) {
  return Func(WithBody(absl::StrCat("T.evaluate(", expr, ")")))
      .body.As<Evaluate>()
      ->value.type()
      .name();
}

TEST(ParserTest, ReadsAFileHoweverItWasSaved) {
  for (const std::string& text : {
           absl::StrReplaceAll(kClean, {{"\n", "\r\n"}}),
           absl::StrCat("\xEF\xBB\xBF", kClean),
           absl::StrReplaceAll(kClean, {{"    ", "\t"}}),
           absl::StrReplaceAll(kClean, {{"    ", " "}, {"\"", "'"}}),
           absl::StrReplaceAll(kClean, {{":\n", ":  # größe 行列\n"}}),
           absl::StrReplaceAll(kClean, {{"as T", "as tx"}, {"T.", "tx."}}),
           absl::StrReplaceAll(kClean, {{"from tvm.script import tir as T", "import tvm"},
                                        {"T.", "tvm.script.tir."}}),
           absl::StrCat(
               "import numpy as np\nx = np.ones(3) @ [k for k in y]\n", kClean,
               "def test(*a, b=1):\n    return f'{a}'\nif __name__ == '__main__':\n    N = 9\n"),
       }) {
    EXPECT_TRUE(StructurallyEqual(Func(text), Func(kClean))) << text;
  }
}

TEST(ParserTest, DefinitionsOverrideConstantsAndBindFreeNames) {
  EXPECT_EQ(AsInt(Func(kClean, {{"N", "2 + 1"}}).params[0].buffer->shape[0]), 6);
  EXPECT_EQ(Func("def f(A: T.Buffer(4, dtype)): pass", {{"dtype", "int8"}}).params[0].buffer->dtype,
            kInt8);
  EXPECT_TRUE(absl::IsNotFound(TryFunc(kClean, {{"M", "1"}}).status()));
  EXPECT_TRUE(absl::IsNotFound(TryFunc(kClean, {{"i", "1"}}).status()));
}

TEST(ParserTest, RefusesADefinitionThatTheKernelHides) {
  constexpr char kScript[] = R"(
def f(a: T.handle):
    m = T.int64()
    A = T.match_buffer(a, (m,), "int64")
    last = m - 1
    A[0] = last
)";
  for (const char* name : {"a", "m", "A", "last"})
    EXPECT_TRUE(absl::IsNotFound(TryFunc(kScript, {{name, "1"}}).status())) << name;
}

TEST(ParserTest, FollowsTheTypingRules) {
  const std::pair<const char*, const char*> kCases[] = {
      {"1", "int32"},
      {"2 ** 31", "int64"},
      {"1.5", "float32"},
      {"1 / 2", "float32"},
      {"h + n", "float16"},
      {"h * 0.5", "float32"},
      {"b + 1", "int32"},
      {"u + T.int32(1)", "uint32"},
      {"u + n", "int64"},
      {"T.exp(b)", "float32"},
      {"T.floor(b)", "int8"},
      {"h < 1", "bool"},
      {"A[0, 0:4] + d", "float64x4"},
      {"T.sqrt(d, dtype='float32')", "float64"},
  };
  for (const auto& [expr, type] : kCases) EXPECT_EQ(TypeOf(expr), type) << expr;
}

TEST(ParserTest, ALiteralKeepsItsValue) {
  EXPECT_EQ(
      BodyOf(Func(WithBody(
          "T.evaluate(d * 0.1); T.evaluate(h < 2); T.evaluate(b < 300); T.evaluate(-7 // 2)"))),
      R"(
T.evaluate(d * T.float64(0.1))
T.evaluate(h < T.float16(2.0))
T.evaluate(T.Cast("int64", b) < 300)
T.evaluate(-4)
)");
}

TEST(ParserTest, EachAssignmentIsANewVariable) {
  const PrimFunc func =
      Func(WithBody("a = b\n  if b:\n    t = a\n  else:\n    t = a\n  a = a + 1"));
  absl::flat_hash_set<Var> vars = {func.params[3].var};
  ForEach<LetStmt>(func.body, [&](const LetStmt& let) { vars.insert(let.var); });
  EXPECT_EQ(vars.size(), 5);
}

TEST(ParserTest, ReadsModules) {
  const Module module =
      Must(ParseScript("@I.ir_module\nclass M:\n  @T.prim_func\n  def a(): pass\n  "
                       "@T.prim_func(private=True)\n  def b(): pass\n"));
  EXPECT_EQ(module.name, "M");
  EXPECT_EQ(module.functions.size(), 2);
}

TEST(ParserTest, LocatesMistakes) {
  const std::pair<const char*, const char*> kCases[] = {
      {"A[0] = 1", "3:3: error: 'A' has 2 dimension(s), but is given 1 index"},
      {"A[0, 0] = n / 2", "3:13: error: '/' needs a float operand"},
      {"A[0, 0] = M", "3:13: error: unknown name 'M'"},
      {"A[0, h] = 1", "3:8: error: expected an integer index"},
      {"A[0, 0] = T.expo(h)", "3:13: error: 'T.expo' is unknown"},
      {"A[0, 0] = T.exp(h, h)", "3:22: error: too many arguments"},
      {"A[0, 0] = 1 +", "3:16: error: expected an expression"},
      {"A[0, 0:n] = 1", "3:3: error: a slice used as a value needs a constant length"},
      {"A[0, 0] = T.int8(300)", "3:20: error: 300 does not fit in int8"},
      {"A[0, 0] = 1 // 0", "3:13: error: division by zero"},
      {"A[0, 0] = 9 ** 99", "3:13: error: this integer does not fit"},
      {"T.reads(A[0, 0])", "3:3: error: T.reads belongs directly inside a block"},
      {"for i, j in T.grid(4): pass", "3:7: error: 1 loop(s) need as many names"},
      {"for i in range(4): n += 1", "3:22: error: 'n' cannot change"},
      {"for i in range(4): n = n + 1\n  A[0, 0] = n", "3:22: error: 'n' cannot change"},
      {"break", "3:3: error: this is not inside a loop"},
  };
  for (const auto& [body, message] : kCases) {
    EXPECT_THAT(MessageOf(TryFunc(WithBody(body))), StartsWith(absl::StrCat("test.tir:", message)));
  }
}

TEST(ParserTest, ExplainsAConstantOnlyWhenItIsUsed) {
  EXPECT_EQ(MessageOf(TryFunc(absl::StrCat("K = compute()\n", kClean))), "ok");
  EXPECT_THAT(MessageOf(TryFunc(absl::StrReplaceAll(kClean, {{"N = 4", "N = compute()"}}))),
              StartsWith("test.tir:2:5: error: unknown name 'compute'"));
}

TEST(ParserTest, AConstantIsRightOrRefusedButNeverStale) {
  const auto size = [](std::string_view python) {
    const absl::StatusOr<PrimFunc> func =
        TryFunc(absl::StrCat("N = 1\n", python, "\n@T.prim_func\ndef f(A: T.Buffer(N)): pass"));
    return func.ok() ? *AsInt(func->params[0].buffer->shape[0]) : -1;
  };
  for (const char* python :
       {"if 'a' in ('a', 'b'): N = 8", "if not '': N = 8", "if N == 1 or 1 // 0: N = 8",
        "try: N = 8\nexcept E: N = 2", "M = N = 8", "N = {'n': 8}['n']", "N = (1, 8, 3)[1:][0]",
        "N = 8\n@I.ir_module\nclass M: N = 2"}) {
    EXPECT_EQ(size(python), 8) << python;
  }
  for (const char* python :
       {"if FLAG: N = 8", "for i in x: N = 8", "N *= sum(k for k in x)", "M, N = 8, 8 8",
        "S = [1]\nS[0] = 8\nN = S[0]", "S = [1]\nS.append(8)\nN = len(S)",
        "if FLAG:\n @T.prim_func\n def g(): pass"}) {
    EXPECT_EQ(size(python), -1) << python;
  }
}

TEST(ParserTest, ReportsEachFunctionUnlessOneIsAskedFor) {
  constexpr std::string_view kThree =
      "@T.prim_func\ndef a(): x\n@T.prim_func\ndef b(): pass\n@T.prim_func\ndef c(): y";
  EXPECT_THAT(MessageOf(ParseScript(kThree)), testing::AllOf(HasSubstr("'x'"), HasSubstr("'y'")));
  EXPECT_EQ(MessageOf(ParseScript(kThree, "a", {}, "b")), "ok");
}

TEST(ParserTest, RefusesWhatIsBeyondTheLimits) {
  for (const char* doubling : {"(0 < @ < 9)", "T.ceildiv(n, @)"}) {
    std::string nested = "n";
    for (int i = 0; i < 40; ++i) nested = absl::StrReplaceAll(doubling, {{"@", nested}});
    EXPECT_THAT(MessageOf(TryFunc(WithBody("x = " + nested))), HasSubstr("too long"));
  }
  EXPECT_THAT(MessageOf(TryFunc(
                  WithBody("x = " + std::string(100000, '(') + "1" + std::string(100000, ')')))),
              HasSubstr("nested more than 200"));
  EXPECT_THAT(MessageOf(TryFunc(WithBody("x = " + std::string(100000, '-') + "1"))),
              HasSubstr("nested more than 200"));
  EXPECT_THAT(MessageOf(TryFunc(
                  WithBody("x = n" + absl::StrJoin(std::vector<std::string>(100000, ".a"), "")))),
              HasSubstr("1000 operations deep"));
  EXPECT_THAT(MessageOf(ParseScript(std::string(kMaxScriptBytes + 1, ' '))),
              HasSubstr("at most 16 MiB"));
  EXPECT_THAT(MessageOf(ParseScript(std::string("\0\1\2", 3))), HasSubstr("not a text file"));
}

TEST(ParserTest, EveryTruncationIsReadOrLocated) {
  for (size_t size = 0; size < kClean.size(); ++size) {
    EXPECT_THAT(MessageOf(ParseScript(kClean.substr(0, size), "a")),
                testing::AnyOf("ok", testing::ContainsRegex("^a:[0-9]+:[0-9]+: error: ")));
  }
}

}  // namespace
}  // namespace tenon
