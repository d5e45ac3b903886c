#include "tenon/te/to_prim_func.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/te/compute.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"
#include "tenon/tests/support.h"

namespace tenon::te {
namespace {

using testing::HasSubstr;

Stmt Copy(const Tensor& from, const Tensor& to) {
  const Var i("i", kInt64);
  return Stmt(For{i, Index(0), to.producer()->shape()[0],
                  Stmt(ProducerStore{to.producer(), {i}, from(Value(i)).expr()})});
}

Stmt Realized(const Tensor& tensor, const Stmt& body, const std::string& scope = "") {
  return Stmt(ProducerRealize{
      tensor.producer(), {{Index(0), tensor.producer()->shape()[0]}}, Expr(), scope, body});
}

Stmt With(const AttrValue& subject, std::string_view key, const AttrValue& value,
          const Stmt& body) {
  return Stmt(Attribute{subject, std::string(key), value, body});
}

AttrValue Numbers(const std::vector<int64_t>& numbers) {
  std::vector<AttrValue> list;
  list.reserve(numbers.size());
  for (const int64_t number : numbers) list.push_back({Index(number)});
  return {list};
}

// Each attribute's key and its buffer, outermost first.
std::string SubjectsOf(const PrimFunc& func) {
  std::string text;
  ForEach<Attribute>(func.body, [&](const Attribute& attribute) {
    absl::StrAppend(&text, attribute.key, " ", std::get<Buffer>(attribute.subject.value)->name,
                    "; ");
  });
  return text;
}

class ToPrimFuncTest : public testing::Test {
 protected:
  const Value n = Size("n");
  const Tensor A = Placeholder({n}, "A");
  const Tensor B = Placeholder({n}, "B");
  const std::array<Tensor, 2> pair =
      Compute<2>({n}, [](auto /*i*/) { return Values{0.0, 0.0}; }, "T");
  const Stmt through_pair = Seq({Copy(A, pair[0]), Copy(pair[0], pair[1]), Copy(pair[1], B)});
};

TEST_F(ToPrimFuncTest, TensorsBecomeBuffers) {
  const PrimFunc func = Must(
      ToPrimFunc({A, B}, Realized(B, Realized(pair[0], Realized(pair[1], through_pair), "local"))));
  EXPECT_FALSE(Contains<ProducerLoad>(func.body) || Contains<ProducerStore>(func.body) ||
               Contains<ProducerRealize>(func.body));
  std::string realizes;
  ForEach<BufferRealize>(func.body, [&](const BufferRealize& realize) {
    absl::StrAppend(&realizes, realize.buffer->name, " ", realize.buffer->scope, "; ");
  });
  EXPECT_EQ(realizes, "T.v0 local; T.v1 global; ");
  EXPECT_EQ(func.params[1].buffer->origin, B.producer());
  EXPECT_EQ(func.sizes, std::vector{Var::From(n.expr())});
  EXPECT_THAT(ToScript(func), HasSubstr("\"from_legacy_te_schedule\": True"));
  EXPECT_EQ(Interpreted(func), Interpreted(Must(ToPrimFunc({A, B}, Copy(A, B)))));
}

TEST_F(ToPrimFuncTest, AnArgumentIsAScalarATensorOrABuffer) {
  const Buffer own({.name = "A", .dtype = kInt8, .shape = {Index(2)}});
  const PrimFunc func = Must(ToPrimFunc({n, A, own, B}, Copy(A, B), "f"));
  EXPECT_EQ(func.params[0].var, n.expr());
  EXPECT_TRUE(func.sizes.empty());
  EXPECT_EQ(func.params[1].name(), "A_1");
  EXPECT_EQ(func.params[1].var.type(), kHandle);
  EXPECT_EQ(func.params[2].buffer, own);
  EXPECT_EQ(MessageOf(ToPrimFunc({A, B, A}, Copy(A, B))), "error: the tensor 'A' is given twice");
  EXPECT_EQ(MessageOf(ToPrimFunc({n, n}, Seq({}))), "error: the argument 'n' is given twice");
  EXPECT_THAT(MessageOf(ToPrimFunc({n + 1}, Seq({}))), HasSubstr("argument 0 is not a Parameter"));
}

TEST_F(ToPrimFuncTest, ACallerMayBindATensorToItsOwnBuffer) {
  const Var stride("stride", kInt64);
  const Buffer strided({.name = "S",
                        .dtype = kFloat32,
                        .shape = {n.expr()},
                        .strides = {stride},
                        .elem_offset = Index(4)});
  for (const Arg& first : {Arg(A), Arg(strided)}) {
    const PrimFunc func = Must(ToPrimFunc({first, B}, Copy(A, B), "f", {{A, strided}}));
    EXPECT_EQ(func.params[0].name(), "S");
    EXPECT_EQ(func.params[0].buffer->strides[0], stride);
    EXPECT_EQ(func.sizes.size(), 2);
  }
  const Buffer wrong({.name = "W", .dtype = kFloat32, .shape = {Index(3)}});
  EXPECT_EQ(MessageOf(ToPrimFunc({A, B}, Copy(A, B), "f", {{A, wrong}})),
            "error: the tensor 'A' is bound to a buffer that is not float32[n]");
}

TEST_F(ToPrimFuncTest, ATensorWithNoRealizationPointIsNamed) {
  EXPECT_THAT(MessageOf(ToPrimFunc({B}, Copy(A, B))),
              HasSubstr("the tensor 'A' is used, but has no point where it is realized"));
  const Stmt too_early = Seq({Realized(pair[0], Copy(A, pair[0])), Copy(pair[0], B)});
  EXPECT_THAT(MessageOf(ToPrimFunc({A, B}, too_early)), HasSubstr("the tensor 'T.v0' is used"));
}

TEST_F(ToPrimFuncTest, AttributesMoveToBuffers) {
  Stmt body = Edit<For>(Copy(A, B), [&](For& loop) {
    loop.body = With({A.producer()}, kPrefetchScope, {Index(2)}, loop.body);
  });
  body = Realized(pair[0], Realized(pair[1], Seq({through_pair, body})));
  body = With({pair[1].producer()}, kBufferDimAlign, Numbers({0, 8, 1}), body);
  body = With({pair[0].producer()}, kRollingBufferScope, {Index(1)}, body);
  body = With({pair[1].producer()}, kDoubleBufferScope, {Index(1)}, body);
  const PrimFunc func = Must(ToPrimFunc({A, B}, body));
  EXPECT_EQ(SubjectsOf(func),
            "double_buffer_scope T.v0; double_buffer_scope T.v1; rolling_buffer_scope T.v0; "
            "rolling_buffer_scope T.v1; "
            "buffer_dim_align T.v1; prefetch_scope A; ");
  EXPECT_TRUE(BufferNamed(func, "T.v0")->is_double_buffered);
  EXPECT_TRUE(BufferNamed(func, "T.v1")->is_double_buffered);
  const StrideAlignment alignment = BufferNamed(func, "T.v1")->alignments.at(0);
  EXPECT_THAT((std::vector{alignment.dimension, alignment.factor, alignment.offset}),
              testing::ElementsAre(0, 8, 1));
  EXPECT_THAT(BodyOf(func), HasSubstr("tenon.prefetch"));
}

TEST_F(ToPrimFuncTest, ABoundBufferIsPartOfATensor) {
  const Tensor out = Placeholder({4}, "out");
  const Buffer part({.name = "part", .dtype = kFloat32, .shape = {Index(2)}});
  const Stmt store(BufferStore{part, {Index(1)}, FloatConstant(kFloat32, 7)});
  const AttrValue subject = {std::vector<AttrValue>{{part}, {out.producer()}}};
  EXPECT_EQ(
      Interpreted(Must(ToPrimFunc({out}, With(subject, kBufferBindScope, Numbers({1, 2}), store)))),
      "0.0 0.0 7.0 0.0");
  EXPECT_THAT(MessageOf(ToPrimFunc({out}, With(subject, kBufferBindScope, Numbers({1}), store))),
              HasSubstr("a start and an extent"));
}

}  // namespace
}  // namespace tenon::te
