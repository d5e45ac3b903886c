#include "tenon/codegen/llvm/c_names.h"

#include "gtest/gtest.h"

namespace tenon::llvm_backend {
namespace {

TEST(CNamesTest, KnowsWhatAProgramMayAlreadyHave) {
  for (const char* name : {"div", "link", "sync", "truncate", "std", "linux", "_init", "DLTensor",
                           "kDLCPU", "TenonContext", "erf", "class", "int32_t", "2d", "main"})
    EXPECT_TRUE(IsTakenInC(name)) << name;
}

TEST(CNamesTest, LeavesOrdinaryNames) {
  for (const char* name : {"matmul", "softmax", "conv2d", "my_div", "Blur"})
    EXPECT_FALSE(IsTakenInC(name)) << name;
}

}  // namespace
}  // namespace tenon::llvm_backend
