#include "tenon/ir/expr.h"

#include "tenon/support/check.h"

namespace tenon {
namespace {

DataType CommonType(const Expr& a, const Expr& b) {
  if (a.type() != b.type()) FailInvariant(a.type().name() + " meets " + b.type().name());
  return a.type();
}

struct TypeOf {
  DataType operator()(const Variable& e) const { return e.type; }
  DataType operator()(const Constant& e) const { return e.value.type(); }
  DataType operator()(const StringConstant& /*e*/) const { return kHandle; }
  DataType operator()(const Cast& e) const {
    TENON_CHECK(e.type.lanes == e.value.type().lanes);
    return e.type;
  }
  DataType operator()(const Binary& e) const {
    const DataType type = CommonType(e.a, e.b);
    TENON_CHECK(!IsLogical(e.op) || type.is_bool());
    return IsComparison(e.op) ? kBool.with_lanes(type.lanes) : type;
  }
  DataType operator()(const Not& e) const {
    TENON_CHECK(e.value.type().is_bool());
    return e.value.type();
  }
  DataType operator()(const Select& e) const {
    const DataType type = CommonType(e.if_true, e.if_false);
    TENON_CHECK(e.condition.type() == kBool || e.condition.type() == kBool.with_lanes(type.lanes));
    return type;
  }
  DataType operator()(const Let& e) const {
    CommonType(e.var, e.value);
    return e.body.type();
  }
  DataType operator()(const Call& e) const { return e.type; }
  DataType operator()(const Ramp& e) const { return Vector(CommonType(e.base, e.stride), e.lanes); }
  DataType operator()(const Broadcast& e) const { return Vector(e.value.type(), e.lanes); }
  DataType operator()(const Shuffle& e) const {
    return e.vectors.front().type().with_lanes(e.lanes.size());
  }
  DataType operator()(const BufferLoad& e) const {
    TENON_CHECK(e.indices.size() == e.buffer->shape.size());
    return AccessType(e.buffer->dtype, e.indices);
  }
  DataType operator()(const FlatLoad& e) const { return AccessType(e.element, {e.index}); }
  DataType operator()(const ProducerLoad& e) const {
    return AccessType(e.producer->dtype(), e.indices);
  }

  static DataType Vector(DataType element, int lanes) {
    TENON_CHECK(!element.is_vector() && lanes > 1);
    return element.with_lanes(lanes);
  }
};

}  // namespace

std::shared_ptr<const ExprNode> ExprNode::Make(Kind&& kind, Span&& span) {
  const DataType type = std::visit(TypeOf{}, kind);
  return std::make_shared<const ExprNode>(ExprNode{std::move(kind), type, std::move(span)});
}

Table::Table(std::string bytes) {
  auto owner = std::make_shared<const std::string>(std::move(bytes));
  bytes_ = *owner;
  owner_ = std::move(owner);
}

DataType AccessType(DataType dtype, const std::vector<Expr>& indices) {
  return indices.empty() ? dtype : dtype.with_lanes(dtype.lanes * indices.back().type().lanes);
}

Expr Expr::OrAt(const Span& span) const {
  if (node_->span || !span || As<Variable>() != nullptr) return *this;
  Expr located;
  located.node_ = ExprNode::Make(ExprNode::Kind(node_->kind), Span(span));
  return located;
}

Var::Var(std::string name, DataType type, Span span)
    : Expr(Variable{std::move(name), type}, std::move(span)) {}

Var Var::From(const Expr& expr) {
  Var var;
  if (expr.As<Variable>() != nullptr) static_cast<Expr&>(var) = expr;
  return var;
}

Buffer::Buffer(BufferNode node) {
  if (!node.data) node.data = Var(node.name, kHandle, node.span);
  node_ = std::make_shared<const BufferNode>(std::move(node));
}

}  // namespace tenon
