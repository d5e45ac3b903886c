#include "tenon/analysis/verify_memory.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

PrimFunc Targeting(std::string_view target, std::string_view body) {
  return Func(absl::Substitute(
      "def f(A: T.Buffer(4), args: T.handle):\n T.func_attr({'target': T.target('$0')})\n $1",
      target, body));
}

// The arguments that each faulty statement touches.
std::string Findings(const PrimFunc& func) {
  std::vector<std::string> found;
  for (const HostAccess& access : Must(FindHostAccesses(func)))
    found.push_back(absl::StrJoin(access.arguments, "+"));
  return absl::StrJoin(found, " ");
}

TEST(VerifyMemoryTest, AppliesToGpusAndFpgas) {
  for (const char* target :
       {"vulkan", "cuda", "opencl", "metal", "rocm", "opengl", "sdaccel", "aocl"})
    EXPECT_EQ(Findings(Targeting(target, "A[0] = 1")), "A") << target;
  EXPECT_EQ(Findings(Targeting("llvm", "A[0] = 1")), "");
  EXPECT_EQ(Findings(Targeting("cuda", "T.func_attr({'calling_conv': 2}); A[0] = 1")), "");
  EXPECT_EQ(Findings(Targeting("cuda", "T.func_attr({'calling_conv': 0}); A[0] = 1")), "A");
  EXPECT_THAT(MessageOf(VerifyMemory(Func("def f(): pass"))), HasSubstr("it has no target"));
}

TEST(VerifyMemoryTest, AcceptsThreadEnvironmentsAndTemporaries) {
  for (const char* body :
       {"for i in T.thread_binding(4, 'blockIdx.x'): A[i] = 1",
        "i = T.launch_thread('threadIdx.x', 4); A[i] = 1",
        "i = T.env_thread('threadIdx.x'); T.attr(i, 'thread_extent', 4); A[i] = 1",
        "T.attr(0, 'thread_extent', 4); A[0] = 1",
        "with T.attr(0, 'pipeline_exec_scope', 1): A[0] = 1",
        "B = T.alloc_buffer(4); B[0] = 1; B[1] = T.load('float32', B.data, 0)",
        "T.evaluate(T.call_extern('int32', 'g', T.address_of(A[0])))"}) {
    EXPECT_EQ(MessageOf(VerifyMemory(Targeting("cuda", body))), "ok") << body;
  }
}

TEST(VerifyMemoryTest, SeesEveryWayToAnArgument) {
  for (const char* body :
       {"x = A[0]", "T.store(A.data, 0, 1.0)", "x = T.load('float32', A.data, 0)",
        "V = T.decl_buffer((2, 2), data=A.data); V[0, 0] = 1",
        "with T.block():\n  M = T.match_buffer(A[0:2], (2,))\n  M[0] = 1",
        "for i in range(T.int32(A[0])): pass",
        "with T.attr(0, 'pipeline_exec_scope', 1): A[0] = 1\n A[1] = 1"}) {
    EXPECT_EQ(Findings(Targeting("cuda", body)), "A") << body;
  }
  EXPECT_EQ(Findings(Targeting("cuda",
                               "tensor = T.tvm_struct_get(args, 0, 12, 'handle')\n data: T.handle "
                               "= T.tvm_struct_get(tensor, 0, 1, dtype='handle')\n"
                               " V = T.decl_buffer(4, data=data)\n V[0] = A[0]")),
            "args+A");
}

TEST(VerifyMemoryTest, ReportsEachStatementWithTheLoopToBind) {
  const Module module{
      "",
      {Targeting("cuda", "for k, i in T.grid(9, 4):\n  j = i + 0\n  A[j] += A[j] * k\n A[0] = 1"),
       Targeting("metal", "A[3] = 1")}};
  EXPECT_THAT(
      MessageOf(VerifyMemory(module)),
      testing::AllOf(testing::ContainsRegex("6:3: error: 'A' is .* the loop over 'i' is not bound"),
                     HasSubstr("7:2: error"), HasSubstr("4:2: error")));
}

}  // namespace
}  // namespace tenon
