#ifndef TENON_IR_EXPR_H_
#define TENON_IR_EXPR_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "tenon/ir/data_type.h"
#include "tenon/ir/fields.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/span.h"

namespace tenon {

struct ExprNode;
struct BufferNode;

// A shared, immutable expression, or null. `==` compares identity; equality.h compares structure.
//
//   Expr sum(Binary{BinaryOp::kAdd, a, b});
//   if (const Binary* binary = sum.As<Binary>()) ...
class Expr {
 public:
  Expr() = default;
  // Requires: the operands' types fit the node. build.h has shorter spellings.
  template <HasFields Node>
  explicit Expr(Node node, Span span = {});

  DataType type() const;
  const Span& span() const;
  // This expression, located at `span` unless it has a place already.
  Expr OrAt(const Span& span) const;

  template <class Node>
  const Node* As() const;
  // Calls the overload of `visit` for this kind of node.
  template <class Visit>
  decltype(auto) Match(Visit&& visit) const;

  explicit operator bool() const { return node_ != nullptr; }
  friend bool operator==(const Expr&, const Expr&) = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Expr& expr) {
    return Hash::combine(std::move(hash), expr.node_.get());
  }

 private:
  std::shared_ptr<const ExprNode> node_;
};

// A variable. Two of one name are still two variables.
class Var : public Expr {
 public:
  Var() = default;
  Var(std::string name, DataType type, Span span = {});
  // The variable that `expr` is, or null.
  static Var From(const Expr& expr);

  const std::string& name() const;
};

// A shared, immutable description of an array in memory, or null. Compares by identity.
class Buffer {
 public:
  Buffer() = default;
  // Creates the data variable if `node` has none.
  explicit Buffer(BufferNode node);

  const BufferNode* operator->() const { return node_.get(); }
  const BufferNode& operator*() const { return *node_; }

  explicit operator bool() const { return node_ != nullptr; }
  friend bool operator==(const Buffer&, const Buffer&) = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Buffer& buffer) {
    return Hash::combine(std::move(hash), buffer.node_.get());
  }

 private:
  std::shared_ptr<const BufferNode> node_;
};

// An array that has no memory yet, such as a tensor expression's result.
class Producer {
 public:
  virtual ~Producer() = default;
  virtual std::string name() const = 0;
  virtual DataType dtype() const = 0;
  virtual std::vector<Expr> shape() const = 0;
};
using ProducerRef = std::shared_ptr<const Producer>;

// The shared, immutable bytes of a constant array, or null. Compares by contents.
class Table {
 public:
  Table() = default;
  explicit Table(std::string bytes);
  // Bytes that stay where they are, such as in a mapped file, for as long as `owner` lives. With no
  // owner they are borrowed, and a kernel that needs them makes a copy.
  Table(std::shared_ptr<const void> owner, std::string_view bytes)
      : owner_(std::move(owner)), bytes_(bytes.empty() ? "" : bytes) {}

  std::string_view bytes() const { return bytes_; }
  const std::shared_ptr<const void>& owner() const { return owner_; }
  explicit operator bool() const { return bytes_.data() != nullptr; }
  friend bool operator==(const Table& a, const Table& b) { return a.bytes() == b.bytes(); }
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Table& table) {
    return Hash::combine(std::move(hash), table.bytes());
  }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
};

// No dimension, stride or size may exceed this, which lets the compiler prove that index arithmetic
// does not overflow.
inline constexpr int64_t kMaxSize = int64_t{1} << 40;

// Asks that the stride of a dimension be `offset` more than a multiple of `factor`.
struct StrideAlignment {
  static constexpr int64_t kMaxFactor = 1 << 16;

  int64_t dimension;  // Counted from the last, since lowering may add dimensions in front.
  int64_t factor;
  int64_t offset;
};

struct BufferNode {
  std::string name;
  DataType dtype;
  std::vector<Expr> shape;
  std::vector<Expr> strides;  // In elements. Empty means compact and row-major.
  Expr elem_offset;           // Of the first element from `data`. Null means 0.
  std::string scope = "global";
  Var data;
  bool is_view = false;  // Another buffer defines `data`.
  ProducerRef origin;    // The tensor that this buffer stores, if any.
  Span span;
  Table table;  // What the memory holds from the start, if the buffer is a T.allocate_const.
  // The proofs could not show that each element is written before it is read.
  bool needs_clearing = false;
  // A schedule's hints, which lowering follows once it has cut the temporary down to size.
  std::vector<StrideAlignment> alignments;
  bool is_double_buffered = false;

  // Whether `data` is a definition depends on `is_view`, so traversals treat it apart.
  static constexpr auto Fields() {
    using N = BufferNode;
    return std::tuple(Cosmetic(&N::name), &N::dtype, &N::shape, &N::strides, &N::elem_offset,
                      &N::scope, Cosmetic(&N::data), &N::is_view, Cosmetic(&N::origin),
                      Cosmetic(&N::span), &N::table, Cosmetic(&N::needs_clearing),
                      Cosmetic(&N::alignments), Cosmetic(&N::is_double_buffered));
  }
};

struct Variable {
  std::string name;
  DataType type;
  static constexpr auto Fields() { return std::tuple(Cosmetic(&Variable::name), &Variable::type); }
};

struct Constant {
  Scalar value;
  static constexpr auto Fields() { return std::tuple(&Constant::value); }
};

struct StringConstant {
  std::string text;
  static constexpr auto Fields() { return std::tuple(&StringConstant::text); }
};

struct Cast {
  DataType type;
  Expr value;
  static constexpr auto Fields() { return std::tuple(&Cast::type, &Cast::value); }
};

// Arithmetic, a comparison or logic, on two operands of one type.
struct Binary {
  BinaryOp op;
  Expr a;
  Expr b;
  static constexpr auto Fields() { return std::tuple(&Binary::op, &Binary::a, &Binary::b); }
};

struct Not {
  Expr value;
  static constexpr auto Fields() { return std::tuple(&Not::value); }
};

// May evaluate both sides; Intrinsic::kIfThenElse evaluates one.
struct Select {
  Expr condition;
  Expr if_true;
  Expr if_false;
  static constexpr auto Fields() {
    return std::tuple(&Select::condition, &Select::if_true, &Select::if_false);
  }
};

struct Let {
  Var var;
  Expr value;
  Expr body;
  static constexpr auto Fields() { return std::tuple(&Let::value, Defines(&Let::var), &Let::body); }
};

struct Call {
  DataType type;
  Intrinsic callee;
  std::vector<Expr> args;
  static constexpr auto Fields() { return std::tuple(&Call::type, &Call::callee, &Call::args); }
};

// The vector base, base + stride, base + 2 * stride, ...
struct Ramp {
  Expr base;
  Expr stride;
  int lanes;
  static constexpr auto Fields() { return std::tuple(&Ramp::base, &Ramp::stride, &Ramp::lanes); }
};

struct Broadcast {
  Expr value;
  int lanes;
  static constexpr auto Fields() { return std::tuple(&Broadcast::value, &Broadcast::lanes); }
};

// Picks lanes from the concatenation of `vectors`.
struct Shuffle {
  std::vector<Expr> vectors;
  std::vector<int> lanes;
  static constexpr auto Fields() { return std::tuple(&Shuffle::vectors, &Shuffle::lanes); }
};

// The last index may be a vector. Lanes where the optional mask is false are not read, and give 0.
struct BufferLoad {
  Buffer buffer;
  std::vector<Expr> indices;
  Expr mask;
  static constexpr auto Fields() {
    return std::tuple(&BufferLoad::buffer, &BufferLoad::indices, &BufferLoad::mask);
  }
};

// Reads behind a data pointer, at an offset counted in elements of `element`.
struct FlatLoad {
  DataType element;
  Var data;
  Expr index;
  static constexpr auto Fields() {
    return std::tuple(&FlatLoad::element, &FlatLoad::data, &FlatLoad::index);
  }
};

struct ProducerLoad {
  ProducerRef producer;
  std::vector<Expr> indices;
  static constexpr auto Fields() {
    return std::tuple(&ProducerLoad::producer, &ProducerLoad::indices);
  }
};

struct ExprNode {
  using Kind = std::variant<Variable, Constant, StringConstant, Cast, Binary, Not, Select, Let,
                            Call, Ramp, Broadcast, Shuffle, BufferLoad, FlatLoad, ProducerLoad>;
  static std::shared_ptr<const ExprNode> Make(Kind&& kind, Span&& span);

  Kind kind;
  DataType type;
  Span span;
};

// The type that is read or written by indexing an array of `dtype` with `indices`.
DataType AccessType(DataType dtype, const std::vector<Expr>& indices);

template <HasFields Node>
Expr::Expr(Node node, Span span) : node_(ExprNode::Make(std::move(node), std::move(span))) {}

inline DataType Expr::type() const { return node_->type; }
inline const Span& Expr::span() const { return node_->span; }
inline const std::string& Var::name() const { return As<Variable>()->name; }

template <class Node>
const Node* Expr::As() const {
  return node_ ? std::get_if<Node>(&node_->kind) : nullptr;
}

template <class Visit>
decltype(auto) Expr::Match(Visit&& visit) const {
  return std::visit(std::forward<Visit>(visit), node_->kind);
}

}  // namespace tenon

#endif  // TENON_IR_EXPR_H_
