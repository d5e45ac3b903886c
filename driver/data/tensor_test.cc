#include "tenon/driver/data/tensor.h"

#include <cstdint>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(TensorTest, StridesMoveElementsButNotTheirOrder) {
  Tensor tensor = Must(Tensor::Zeros(kInt16, {2, 3}));
  tensor.Set(4, Scalar::FromInt(kInt16, 7));
  const Tensor columns = Must(tensor.WithStrides({1, 2}));
  EXPECT_EQ(columns.ByteOffsetOf(4), 6);
  EXPECT_EQ(columns.Get(4).ToInt(), 7);
}

TEST(TensorTest, RefusesAShapeThatCannotExist) {
  EXPECT_THAT(MessageOf(Tensor::Zeros(kInt8, {int64_t{1} << 32, int64_t{1} << 32})),
              testing::HasSubstr("does not fit"));
  EXPECT_THAT(MessageOf(Tensor::Zeros(kInt8, {-1})), testing::HasSubstr("negative"));
}

}  // namespace
}  // namespace tenon
