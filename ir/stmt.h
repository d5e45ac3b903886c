#ifndef TENON_IR_STMT_H_
#define TENON_IR_STMT_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/fields.h"
#include "tenon/ir/span.h"

namespace tenon {

struct StmtNode;

// A shared, immutable statement, or null. Used like an Expr.
//
// LetStmt, Allocate and DeclareView have no body: what they define lasts to the
// end of the enclosing Sequence. A long function is thus wide, and not deep.
class Stmt {
 public:
  Stmt() = default;
  template <HasFields Node>
  explicit Stmt(Node node, Span span = {});

  const Span& span() const;

  template <class Node>
  const Node* As() const;
  template <class Visit>
  decltype(auto) Match(Visit&& visit) const;

  explicit operator bool() const { return node_ != nullptr; }
  friend bool operator==(const Stmt&, const Stmt&) = default;

 private:
  std::shared_ptr<const StmtNode> node_;
};

// [min, min + extent)
struct Range {
  Expr min;
  Expr extent;
  static constexpr auto Fields() { return std::tuple(&Range::min, &Range::extent); }
};

struct BufferRegion {
  Buffer buffer;
  std::vector<Range> ranges;
  static constexpr auto Fields() {
    return std::tuple(&BufferRegion::buffer, &BufferRegion::ranges);
  }
};

struct Annotation;
using Annotations = std::vector<Annotation>;

// A function as data: T.index_map, or with `identities` T.comm_reducer. A reducer's parameters
// are the parts of its first operand, and then those of its second.
struct Formula {
  std::vector<Var> parameters;
  std::vector<Expr> results;
  std::vector<Expr> identities;
  static constexpr auto Fields() {
    return std::tuple(&Formula::identities, Defines(&Formula::parameters), &Formula::results);
  }
};

// Data that the compiler carries along and prints, but does not act on.
struct AttrValue {
  std::variant<std::monostate, Expr, std::string, Buffer, ProducerRef, std::vector<AttrValue>,
               Annotations, Formula>
      value;
  static constexpr auto Fields() { return std::tuple(&AttrValue::value); }
};

struct Annotation {
  std::string key;
  AttrValue value;
  static constexpr auto Fields() { return std::tuple(&Annotation::key, &Annotation::value); }
};

// Indices and mask are as in BufferLoad.
struct BufferStore {
  Buffer buffer;
  std::vector<Expr> indices;
  Expr value;
  Expr mask;
  static constexpr auto Fields() {
    using N = BufferStore;
    return std::tuple(&N::value, &N::buffer, &N::indices, &N::mask);
  }
};

// Writes behind a data pointer, at an offset counted in elements of `element`.
struct FlatStore {
  DataType element;
  Var data;
  Expr index;
  Expr value;
  static constexpr auto Fields() {
    using N = FlatStore;
    return std::tuple(&N::value, &N::element, &N::data, &N::index);
  }
};

struct ProducerStore {
  ProducerRef producer;
  std::vector<Expr> indices;
  Expr value;
  static constexpr auto Fields() {
    using N = ProducerStore;
    return std::tuple(&N::value, &N::producer, &N::indices);
  }
};

enum class LoopKind : uint8_t { kSerial, kParallel, kVectorized, kUnrolled, kThreadBound };

// Asks a CPU to fetch what the iteration `distance` ahead uses of the memory at `data`.
struct PrefetchHint {
  Var data;
  int64_t distance;
};

// What the compiler acts on in a loop, besides its kind. attributes.h spells these for scripts.
struct LoopDirectives {
  bool is_independent = false;  // A schedule's proof, or the author's word, that it has no race.
  bool is_by_hand = false;      // The automatic schedule for a CPU leaves its nest as it is.
  bool is_whole_workgroup = false;  // FormWorkgroups added it, to stand for all of the threads.
  bool takes_turns = false;         // It has threads do their updates one after another.
  std::vector<PrefetchHint> prefetches;
  static constexpr auto Fields() {
    using N = LoopDirectives;
    return std::tuple(&N::is_independent, &N::is_by_hand, &N::is_whole_workgroup, &N::takes_turns,
                      Cosmetic(&N::prefetches));
  }
};

// The bounds are evaluated once. An extent of zero or less runs nothing.
struct For {
  Var var;
  Expr min;
  Expr extent;
  Stmt body;
  LoopKind kind = LoopKind::kSerial;
  std::string thread;  // Such as "threadIdx.x", for a thread-bound loop.
  Annotations annotations;
  LoopDirectives directives;
  static constexpr auto Fields() {
    return std::tuple(&For::min, &For::extent, &For::kind, &For::thread, &For::annotations,
                      &For::directives, Defines(&For::var), &For::body);
  }
};

struct While {
  Expr condition;
  Stmt body;
  static constexpr auto Fields() { return std::tuple(&While::condition, &While::body); }
};

struct If {
  Expr condition;
  Stmt then_body;
  Stmt else_body;  // May be null.
  static constexpr auto Fields() {
    return std::tuple(&If::condition, &If::then_body, &If::else_body);
  }
};

struct LetStmt {
  Var var;
  Expr value;
  static constexpr auto Fields() { return std::tuple(&LetStmt::value, Defines(&LetStmt::var)); }
};

// Gives `buffer` fresh memory, which is unwritten unless the buffer has a table.
struct Allocate {
  Buffer buffer;
  bool for_root = false;  // A script's top-level T.alloc_buffer, which completion moves.
  static constexpr auto Fields() {
    return std::tuple(Defines(&Allocate::buffer), &Allocate::for_root);
  }
};

// Introduces another shape or type for memory that exists.
struct DeclareView {
  Buffer buffer;
  static constexpr auto Fields() { return std::tuple(Defines(&DeclareView::buffer)); }
};

struct Attribute {
  AttrValue subject;
  std::string key;
  AttrValue value;
  Stmt body;
  static constexpr auto Fields() {
    using N = Attribute;
    return std::tuple(&N::subject, &N::key, &N::value, &N::body);
  }
};

// Ends the call with `message` unless `condition` holds. The integers in `values`, at most
// kMaxValues, replace each "{}" in turn. An entry's checks may also give a pointer to text.
struct Assert {
  static constexpr int kMaxValues = 3;

  Expr condition;
  std::string message;
  std::vector<Expr> values;
  static constexpr auto Fields() {
    return std::tuple(&Assert::condition, &Assert::message, &Assert::values);
  }
};

// Make these with Seq(), which keeps them flat.
struct Sequence {
  std::vector<Stmt> stmts;
  static constexpr auto Fields() { return std::tuple(&Sequence::stmts); }
};

struct Evaluate {
  Expr value;
  static constexpr auto Fields() { return std::tuple(&Evaluate::value); }
};

enum class AxisKind : uint8_t { kSpatial, kReduce, kScan, kOpaque };

// One of a block's own coordinates, and its value in terms of the loops outside.
struct BlockAxis {
  Var var;
  AxisKind kind;
  Range domain;
  Expr value;
  static constexpr auto Fields() {
    using N = BlockAxis;
    return std::tuple(&N::kind, &N::domain, &N::value, Defines(&N::var));
  }
};

// Makes `buffer` another name for `source`, less leading dimensions of extent 1.
struct MatchBuffer {
  Buffer buffer;
  BufferRegion source;
  std::vector<Var> sizes;  // Variables in the buffer's layout that take the source's values.
  static constexpr auto Fields() {
    using N = MatchBuffer;
    return std::tuple(&N::source, Defines(&N::sizes), Defines(&N::buffer));
  }
};

// The unit of scheduling: a computation that states its domain and what it touches.
struct Block {
  std::string name;
  std::vector<BlockAxis> axes;
  Expr predicate;  // In terms of the loops outside; guards `init` too. Null means true.
  std::optional<std::vector<BufferRegion>> reads;  // Unset until written or inferred.
  std::optional<std::vector<BufferRegion>> writes;
  std::vector<Buffer> allocations;
  std::vector<MatchBuffer> matches;
  Annotations annotations;
  Stmt init;  // Runs once for each spatial point, before its first update. May be null.
  Stmt body;
  static constexpr auto Fields() {
    using N = Block;
    return std::tuple(&N::name, &N::predicate, &N::axes, Defines(&N::allocations), &N::matches,
                      &N::reads, &N::writes, &N::annotations, &N::init, &N::body);
  }
};

// Gives `buffer` memory for `body`, which uses only `ranges` of it, and only if `condition` holds.
struct BufferRealize {
  Buffer buffer;
  std::vector<Range> ranges;
  Expr condition;
  Stmt body;
  static constexpr auto Fields() {
    using N = BufferRealize;
    return std::tuple(&N::ranges, &N::condition, Defines(&N::buffer), &N::body);
  }
};

struct ProducerRealize {
  ProducerRef producer;
  std::vector<Range> ranges;
  Expr condition;
  std::string scope;
  Stmt body;
  static constexpr auto Fields() {
    using N = ProducerRealize;
    return std::tuple(&N::producer, &N::ranges, &N::condition, &N::scope, &N::body);
  }
};

// A matrix in a flat buffer, whose element (r, c) is at start + r * row_step + c * column_step.
struct MatrixTile {
  Buffer buffer;
  Expr start;
  int64_t row_step;
  int64_t column_step;
  static constexpr auto Fields() {
    using N = MatrixTile;
    return std::tuple(&N::buffer, &N::start, &N::row_step, &N::column_step);
  }
};

// `sum += a @ b`, for a matrix unit to do. `a` is rows x depth and `b` is depth x columns. Each of
// their elements is `group` neighbouring numbers, and they are multiplied in the type of `sum`.
struct MatrixProduct {
  MatrixTile sum;
  MatrixTile a;
  MatrixTile b;
  int64_t rows;
  int64_t columns;
  Expr depth;
  int64_t group = 1;
  // It runs only where this holds; null means true. On a GPU it picks one thread, whose product
  // the whole workgroup then does together.
  Expr condition;
  static constexpr auto Fields() {
    using N = MatrixProduct;
    return std::tuple(&N::sum, &N::a, &N::b, &N::rows, &N::columns, &N::depth, &N::group,
                      &N::condition);
  }
};

struct StmtNode {
  using Kind = std::variant<BufferStore, FlatStore, ProducerStore, For, While, If, LetStmt,
                            Allocate, DeclareView, Attribute, Assert, Sequence, Evaluate, Block,
                            BufferRealize, ProducerRealize, MatrixProduct>;
  static std::shared_ptr<const StmtNode> Make(Kind&& kind, Span&& span);

  Kind kind;
  Span span;
};

// Joins statements, dropping null ones and splicing in sequences. One statement
// is returned as it is; none gives the statement that does nothing.
Stmt Seq(const std::vector<Stmt>& stmts);
// The reverse of Seq().
std::vector<Stmt> StatementsOf(const Stmt& stmt);
bool IsNothing(const Stmt& stmt);
// Whether it is a LetStmt, an Allocate or a DeclareView.
bool IsDefinition(const Stmt& stmt);

template <HasFields Node>
Stmt::Stmt(Node node, Span span) : node_(StmtNode::Make(std::move(node), std::move(span))) {}

inline const Span& Stmt::span() const { return node_->span; }

template <class Node>
const Node* Stmt::As() const {
  return node_ ? std::get_if<Node>(&node_->kind) : nullptr;
}

template <class Visit>
decltype(auto) Stmt::Match(Visit&& visit) const {
  return std::visit(std::forward<Visit>(visit), node_->kind);
}

}  // namespace tenon

#endif  // TENON_IR_STMT_H_
