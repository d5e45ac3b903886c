#include "tenon/analysis/tensor_buffer_map.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/stmt.h"

namespace tenon {
namespace {

class Named : public Producer {
 public:
  std::string name() const override { return "X"; }
  DataType dtype() const override { return kInt64; }
  std::vector<Expr> shape() const override { return {}; }
};

class TensorBufferMapTest : public testing::Test {
 protected:
  static Expr Read(const Buffer& buffer) { return Expr(BufferLoad{buffer}); }
  static Buffer Plain(BufferNode node) {
    node.name = "P";
    node.dtype = kInt64;
    return Buffer(std::move(node));
  }

  ProducerRef tensor_ = std::make_shared<Named>();
  Buffer one_{{.name = "One", .dtype = kInt64, .origin = tensor_}};
  Buffer two_{{.name = "Two", .dtype = kInt64, .origin = tensor_}};
};

TEST_F(TensorBufferMapTest, FindsASecondBufferWhereverItIs) {
  const auto places = [](const Buffer& buffer) {
    const Expr read = Read(buffer);
    const Stmt nothing = Seq({});
    const Var i("i", kInt64);
    return std::vector<Stmt>{
        Stmt(BufferStore{buffer, {}, Index(0)}),
        Stmt(Allocate{buffer}),
        Stmt(Allocate{Plain({.shape = {read}})}),
        Stmt(Evaluate{
            Expr(BufferLoad{Plain({.shape = {Index(1)}, .strides = {read}}), {Index(0)}})}),
        Stmt(Evaluate{Read(Plain({.elem_offset = read}))}),
        Stmt(Evaluate{Expr(Call{kInt64, Intrinsic::kAbs, {read}})}),
        Stmt(For{i, read, Index(1), nothing}),
        Stmt(For{i, Index(0), read, nothing}),
        Stmt(Block{.axes = {{i, AxisKind::kSpatial, {Index(0), read}, Index(0)}}, .body = nothing}),
        Stmt(Block{.reads = std::vector<BufferRegion>{{buffer}}, .body = nothing}),
        Stmt(Block{.allocations = {buffer}, .body = nothing})};
  };
  const Stmt first(Evaluate{Read(one_)});
  for (const Stmt& place : places(two_)) {
    EXPECT_TRUE(IsTensorBufferMapValid(place));
    EXPECT_FALSE(IsTensorBufferMapValid(Seq({first, place})));
    EXPECT_FALSE(IsTensorBufferMapValid(std::vector{first, place}));
  }
  EXPECT_TRUE(IsTensorBufferMapValid(places(one_)));
  EXPECT_FALSE(IsTensorBufferMapValid(Read(one_) + Read(two_)));
  EXPECT_FALSE(IsTensorBufferMapValid(std::vector{Read(one_), Read(two_)}));
}

TEST_F(TensorBufferMapTest, NamesakesAndViewsAreNoViolation) {
  const Buffer view(
      {.name = "V", .dtype = kInt64, .data = one_->data, .is_view = true, .origin = tensor_});
  EXPECT_TRUE(IsTensorBufferMapValid(Read(Plain({})) + Read(Plain({})) + Read(one_) + Read(view)));
}

TEST_F(TensorBufferMapTest, NamesTheStepTheTensorAndBothPlaces) {
  EXPECT_EQ(CheckTensorBufferMap(Stmt(BufferStore{two_, {}, Read(one_)}), "fold").message(),
            "internal error: after 'fold', the tensor 'X' has two buffers: 'One' in `One[()]`, and "
            "'Two' in "
            "`Two[()] = One[()]`");
}

}  // namespace

}  // namespace tenon
