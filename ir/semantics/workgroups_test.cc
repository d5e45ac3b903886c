#include "tenon/ir/semantics/workgroups.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(WorkgroupsTest, SpellsOutWhoRunsAndWhoSharesWhat) {
  const PrimFunc func = GpuFunc(R"(
def f(A: T.Buffer((2, 8), "int32")):
    Own = T.decl_buffer((), "int32", scope="local")
    for b in blocks(2):
        First = T.decl_buffer((), "int32")
        First[()] = A[b, 0]
        for t in threads(8):
            Own[()] = t
            A[b, t] = First[()] + Own[()]
)");
  const PrimFunc formed = Must(FormWorkgroups(func));
  EXPECT_EQ(BodyOf(formed), R"(
for b in T.thread_binding(2, thread="blockIdx.x"):
    for thread_x in T.thread_binding(8, thread="threadIdx.x", annotations={"tenon.whole_workgroup": True}):
        Own = T.decl_buffer((), "int32", scope="local")
        First = T.decl_buffer((), "int32", scope="workgroup")
        if thread_x == 0:
            First[()] = A[b, 0]
        for t in T.thread_binding(8, thread="threadIdx.x"):
            Own[()] = T.Cast("int32", t)
            A[b, t] = First[()] + Own[()]
)");
  ExpectSameMeaning(func, formed);
}

TEST(WorkgroupsTest, SharedMemoryDoesNotOutliveItsWorkgroup) {
  EXPECT_THAT(Interpreted(GpuFunc(R"(
def f(A: T.Buffer(2)):
    S = T.alloc_buffer((), scope="shared")
    for b in blocks(2):
        if b == 0:
            S[()] = 1
        A[b] = S[()]
)")),
              testing::HasSubstr("never written"));
}

}  // namespace
}  // namespace tenon
