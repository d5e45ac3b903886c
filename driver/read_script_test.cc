#include "tenon/driver/read_script.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/printer.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

std::vector<std::string> NamesIn(const Module& module) {
  std::vector<std::string> names;
  names.reserve(module.functions.size());
  for (const PrimFunc& func : module.functions) names.push_back(func.name);
  return names;
}

constexpr std::string_view kWithAHelper = R"(
@T.prim_func
def clear(p: T.handle("float32")):
    p[0] = 0
@T.prim_func
def user(A: T.Buffer(1)):
    clear(A.data)
)";

TEST(ReadScript, LeavesOutAHelperWithPointers) {
  EXPECT_THAT(NamesIn(Must(ReadScript(kWithAHelper))), testing::ElementsAre("user"));
  EXPECT_THAT(NamesIn(Must(ReadScriptAsWritten(kWithAHelper, "k", {}, "user"))),
              testing::ElementsAre("clear", "user"));
}

TEST(ReadScript, SkipsRelaxWithANote) {
  const Module module = Must(ReadScript(R"(
@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((1,), "float32")):
        with R.dataflow():
            y = R.call_tir(Module.kernel, (x,), out_sinfo=R.Tensor((1,), "float32"))
        return y
    @T.prim_func
    def kernel(A: T.Buffer(1)):
        A[0] = 0
)"));
  EXPECT_EQ(Must(SelectFunction(module)).name, "kernel");
  EXPECT_THAT(module.notes, testing::ElementsAre(HasSubstr("note: 'main' is skipped")));
}

TEST(ReadScript, FindsKernelsInTestsAndFactories) {
  constexpr std::string_view kText = R"(
def test_one(size):
    @T.prim_func
    def before(A: T.Buffer(size)):
        A[0] = 1
class TestTwo:
    def test(self):
        @T.prim_func
        def before(A: T.Buffer(2)):
            A[0] = 2
)";
  EXPECT_THAT(Must(ReadScript(kText)).notes,
              testing::ElementsAre(
                  testing::AllOf(HasSubstr("note: 'before' is skipped"), HasSubstr("-Dsize="))));
  EXPECT_THAT(MessageOf(ReadScript(kText, "k", {}, "before")), HasSubstr("-Dsize="));
  EXPECT_THAT(NamesIn(Must(ReadScript(kText, "k", {{"size", "3"}}))),
              testing::ElementsAre("before", "TestTwo_test_before"));
  EXPECT_EQ(Interpreted(Must(ReadScript(kText, "k", {}, "TestTwo.test.before")).functions[0]),
            "2.0 0.0");
}

TEST(ReadScript, ReportsSeveralErrorsWithSuggestions) {
  EXPECT_THAT(MessageOf(ReadScript(R"(
@T.prim_func
def f(Input: T.Buffer(1)):
    Input[0] = T.sqr(2.0)
    Input[0] = Inpt[0]
@T.prim_func
def g(A: T.Buffer(1)):
    for i in T.paralel(1):
        A[i] = 0
)")),
              testing::AllOf(HasSubstr("did you mean 'T.sqrt'"), HasSubstr("did you mean 'Input'"),
                             HasSubstr("did you mean 'T.parallel'")));
}

TEST(ReadScript, PrintsAnOpaqueCallBack) {
  for (const std::string_view call :
       {R"(T.call_packed("tvm.contrib.sort", A, 1))", R"(T.ptx_wait_group(0))",
        R"(T.tvm_fill_fragment(A.data, 16, 16, 16, 0, T.float32(0.0)))"}) {
    EXPECT_THAT(ToScript(Must(ReadScriptAsWritten(
                    absl::StrCat("@T.prim_func\ndef f(A: T.Buffer(1)):\n    ", call)))),
                HasSubstr(call));
  }
}

TEST(ReadScript, QuotedSizesAreOneVariable) {
  const PrimFunc func = Must(ReadScript(R"(
@T.prim_func(s_tir=True)
def f(A: T.Buffer(("n",), "int32"), B: T.Buffer(("n * 2",), "int32")):
    B[0] = A[0]
)"))
                            .functions[0];
  ASSERT_EQ(func.sizes.size(), 1);
  EXPECT_EQ(func.sizes[0].name(), "n");
}

TEST(ReadScript, TakesAttributesAsADict) {
  EXPECT_THAT(ToScript(Must(ReadScript(R"(
@T.prim_func
def f(A: T.Buffer(1)):
    T.attr({"pragma_scope": "seq"})
    A[0] = 0
)"))),
              HasSubstr(R"(T.attr(0, "pragma_scope", "seq"))"));
}

TEST(ReadScript, RefusesBrokenMethods) {
  EXPECT_THAT(MessageOf(ReadScript("class C:\n  def before(A: T.Buffer(;)):\n    pass")),
              HasSubstr("2:26: error"));
  EXPECT_THAT(MessageOf(ReadScript("class C:\n  @T.prim_func(a~)\n  def f(): pass")),
              HasSubstr("2:17: error"));
}

TEST(ReadScript, SkipsTheCallerOfWhatIsSkipped) {
  EXPECT_THAT(NamesIn(Must(ReadScript(R"(
def test():
    @T.prim_func
    def broken(): unknown()
    @T.prim_func
    def caller(): broken()
    @T.prim_func
    def fine(): pass
)"))),
              testing::ElementsAre("fine"));
}

}  // namespace
}  // namespace tenon
