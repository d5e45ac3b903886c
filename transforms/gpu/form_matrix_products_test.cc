#include "tenon/transforms/gpu/form_matrix_products.h"

#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

struct Formed {
  bool has_node;
  std::string note;
};

Formed Form(Definitions changes, const GpuDescription& gpu = *BuiltInGpu("nvidia")) {
  changes.insert({{"THREADS", "32"}, {"ROW", "16"}, {"DEPTH", "16"}, {"WAITS", "True"}});
  const PrimFunc func = GpuFunc(R"(
def f(X: T.Buffer(512, "float16"), Y: T.Buffer(256)):
    for t in threads(T.int64(THREADS)):
        A = T.decl_buffer(512, "float16", scope="shared")
        C = T.decl_buffer(256, scope="shared")
        if t == 0:
            for n in range(512): A[n] = X[n]
            for n in range(256): C[n] = 0
        if WAITS: T.tvm_storage_sync("shared")
        for i, j, k in T.grid(16, 16, DEPTH):
            if t == 0: C[i * 16 + j] += T.float32(A[256 + k * 16 + j]) * T.float32(A[i * ROW + k])
        if t == 0:
            for n in range(256): Y[n] = C[n]
)",
                                changes);
  std::vector<Diagnostic> notes;
  const PrimFunc formed = Must(FormMatrixProducts(func, gpu, notes));
  ExpectSameMeaning(func, formed);
  return {Contains<MatrixProduct>(formed.body), notes.empty() ? "" : notes[0].Format()};
}

TEST(FormMatrixProductsTest, GivesTheFirstThreadsProductToTheSubgroups) {
  const Formed formed = Form({});
  EXPECT_TRUE(formed.has_node);
  EXPECT_EQ(formed.note, "");
}

TEST(FormMatrixProductsTest, SaysWhyAProductStaysOnOneThread) {
  for (const auto& [formed, reason] :
       {std::pair(Form({}, GpuDescription()), "no cooperative matrices"),
        {Form({{"DEPTH", "12"}}), "not multiples of 16 x 16 x 16"},
        {Form({{"ROW", "17"}}), "aligned rows"},
        {Form({{"THREADS", "48"}}), "whole subgroups"},
        {Form({{"WAITS", "False"}}), "no barrier"}}) {
    EXPECT_FALSE(formed.has_node);
    EXPECT_THAT(formed.note, HasSubstr("note: this matrix product runs on one thread"));
    EXPECT_THAT(formed.note, HasSubstr(reason));
  }
}

}  // namespace
}  // namespace tenon
