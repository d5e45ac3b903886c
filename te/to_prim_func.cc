#include "tenon/te/to_prim_func.h"

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/span.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/operation.h"

namespace tenon::te {
namespace {

template <class T>
const T* Get(const AttrValue& attr) {
  return std::get_if<T>(&attr.value);
}

// The expressions in a list, or in a value that is one. Empty if it holds anything else.
std::vector<Expr> ExprsIn(const AttrValue& attr) {
  const auto* list = Get<std::vector<AttrValue>>(attr);
  std::vector<Expr> exprs;
  for (const AttrValue& item : list != nullptr ? *list : std::vector{attr}) {
    if (Get<Expr>(item) == nullptr) return {};
    exprs.push_back(*Get<Expr>(item));
  }
  return exprs;
}

// An attribute may stand just outside the realize that defines its subject.
Stmt InsideRealizes(Attribute attribute, const Span& span) {
  const Stmt body = attribute.body;
  if (!body.As<BufferRealize>()) return Stmt(std::move(attribute), span);
  return Edit<BufferRealize>(body, [&](BufferRealize& copy) {
    attribute.body = copy.body;
    copy.body = InsideRealizes(attribute, span);
  });
}

class Bufferizer : public Rewriter {
 public:
  explicit Bufferizer(const std::vector<Binding>& bindings) {
    for (const auto& [tensor, buffer] : bindings) {
      status_.Update(tensor.status());
      if (!buffer || buffer->dtype != tensor.dtype() || !FitsShape(buffer, *tensor.producer())) {
        Fail(*tensor.producer(),
             absl::StrCat("is bound to a buffer that is not ", Describe(*tensor.producer())));
      } else if (!bound_.try_emplace(tensor.producer(), buffer).second) {
        Fail(*tensor.producer(), "is bound twice");
      }
    }
  }

  absl::StatusOr<PrimFunc> Run(const std::vector<Arg>& args, const Stmt& body,
                               const std::string& name, const std::vector<Tensor>& temporaries) {
    TENON_TRY(status_);
    func_.name = name;
    func_.attrs.push_back({"from_legacy_te_schedule", {BoolConstant(true)}});
    // The caller's buffers and scalars keep their names, so those are reserved before any tensor's.
    for (const Arg& arg : args) {
      const auto* buffer = std::get_if<Buffer>(&arg);
      if (buffer != nullptr && *buffer) names_.insert((*buffer)->name);
      const auto* value = std::get_if<Value>(&arg);
      if (value != nullptr && Var::From(value->expr()))
        names_.insert(Var::From(value->expr()).name());
    }
    for (const Arg& arg : args) {
      const Param param =
          TENON_TRY(std::visit([&](const auto& each) { return ParamFor(each); }, arg));
      const auto is_same = [&](const Param& other) {
        return param.buffer ? other.buffer && other.buffer->data == param.buffer->data
                            : other.var == param.var;
      };
      if (absl::c_any_of(func_.params, is_same))
        return ErrorAt({}, absl::StrCat("the argument '", param.name(), "' is given twice"));
      func_.params.push_back(param);
    }
    FindSizes();
    const std::vector<Stmt> allocations =
        Map(temporaries, [&](const Tensor& each) { return AllocationOf(each); });
    ForEach<ProducerRealize>(body, [&](const ProducerRealize& realize) {
      if (!buffers_.contains(realize.producer)) NewBuffer(realize.producer, realize.scope);
    });
    func_.body = RedefineBuffers(
        Seq({Seq(allocations), Rewrite(body)}), [&](const Buffer& original, const Buffer& buffer) {
          if (!doubled_.contains(original) && !alignments_.contains(original)) return buffer;
          return Edit(buffer, [&](BufferNode& copy) {
            copy.is_double_buffered = doubled_.contains(original);
            copy.alignments = alignments_[original];
          });
        });
    TENON_TRY(status_);
    TENON_TRY(CheckWellFormed(func_));
    TENON_TRY(EntryChecks(func_));
    return func_;
  }

  Expr Rewrite(const Expr& original) override {
    Expr expr = RewriteChildren(original);
    const auto* load = expr.As<ProducerLoad>();
    const Buffer buffer = load != nullptr ? Accessed(load->producer, load->indices) : Buffer();
    return buffer ? Expr(BufferLoad{buffer, load->indices}, expr.span()) : expr;
  }

  Stmt Rewrite(const Stmt& original) override {
    if (original.As<ProducerRealize>()) return Realize(original);
    Stmt stmt = RewriteChildren(original);
    if (stmt.As<Attribute>()) return MoveAttribute(stmt);
    if (stmt.As<For>()) return WithPrefetches(stmt);
    const auto* store = stmt.As<ProducerStore>();
    const Buffer buffer = store != nullptr ? Accessed(store->producer, store->indices) : Buffer();
    return buffer ? Stmt(BufferStore{buffer, store->indices, store->value}, stmt.span()) : stmt;
  }

 private:
  static bool FitsShape(const Buffer& buffer, const Producer& tensor) {
    return absl::c_equal(buffer->shape, tensor.shape(), [](const Expr& a, const Expr& b) {
      return AreEqual(CastTo(kInt64, a), CastTo(kInt64, b));
    });
  }

  void Fail(const Producer& tensor, std::string_view problem, std::string_view hint = "") {
    status_.Update(ErrorAt({}, absl::StrCat("the tensor '", tensor.name(), "' ", problem), hint));
  }

  const Buffer& NewBuffer(const ProducerRef& tensor, const std::string& scope) {
    const auto bound = bound_.find(tensor);
    BufferNode node = bound != bound_.end()
                          ? *bound->second
                          : BufferNode{tensor->name(), tensor->dtype(), tensor->shape()};
    if (!scope.empty()) node.scope = scope;
    node.origin = tensor;
    const std::string wanted = node.name;
    while (!names_.insert(node.name).second)
      node.name = absl::StrCat(wanted, "_", ++suffixes_[wanted]);
    const Buffer& buffer = buffers_[tensor] = Buffer(std::move(node));
    if (bound != bound_.end()) Replace(bound->second, buffer);
    return buffer;
  }

  Stmt AllocationOf(const Tensor& tensor) {
    in_scope_.insert(tensor.producer());
    Buffer buffer = NewBuffer(tensor.producer(), "");
    if (const auto* input = std::get_if<Input>(&tensor.operation()->kind)) {
      buffer = buffers_[tensor.producer()] =
          Edit(buffer, [&](BufferNode& copy) { copy.table = input->table; });
      func_.directives.constants.push_back(buffer->data);
    }
    return Stmt(Allocate{buffer});
  }

  absl::StatusOr<Param> ParamFor(const Value& value) const {
    if (!value.status().ok()) return ErrorAt({}, ReasonOf(value.status()));
    if (const Var var = Var::From(value.expr())) return Param{var};
    return ErrorAt({}, absl::StrCat("argument ", func_.params.size(),
                                    " is not a Parameter, a Size, a tensor or a buffer"));
  }

  absl::StatusOr<Param> ParamFor(const Tensor& tensor) {
    TENON_TRY(tensor.status());
    if (!in_scope_.insert(tensor.producer()).second)
      return ErrorAt({}, absl::StrCat("the tensor '", tensor.name(), "' is given twice"));
    const Buffer& buffer = NewBuffer(tensor.producer(), "");
    return Param{Var(buffer->name + "_handle", kHandle), buffer};
  }

  absl::StatusOr<Param> ParamFor(const Buffer& buffer) {
    if (!buffer) return ErrorAt({}, absl::StrCat("argument ", func_.params.size(), " is null"));
    for (const auto& [tensor, bound] : bound_) {
      if (bound != buffer) continue;
      names_.erase(buffer->name);
      return ParamFor(*Tensor::From(tensor));
    }
    return Param{Var(buffer->name + "_handle", kHandle), buffer};
  }

  void FindSizes() {
    for (const Param& param : func_.params) {
      if (!param.buffer) continue;
      std::vector<Expr> layout = Joined(param.buffer->shape, param.buffer->strides);
      layout.push_back(param.buffer->elem_offset);
      for (const Expr& expr : layout) {
        for (const Var& var : VarsOf(expr)) {
          const auto is_it = [&](const Param& scalar) { return scalar.var == var; };
          if (absl::c_none_of(func_.params, is_it) && !absl::c_linear_search(func_.sizes, var))
            func_.sizes.push_back(var);
        }
      }
    }
  }

  // Null after an error.
  Buffer BufferOf(const ProducerRef& tensor, bool must_be_in_scope) {
    if (must_be_in_scope ? in_scope_.contains(tensor) : buffers_.contains(tensor))
      return buffers_.at(tensor);
    Fail(*tensor, "is used, but has no point where it is realized", "list it among the arguments");
    return Buffer();
  }

  Buffer Accessed(const ProducerRef& tensor, const std::vector<Expr>& indices) {
    if (indices.size() == tensor->shape().size())
      return BufferOf(tensor, /*must_be_in_scope=*/true);
    Fail(*tensor,
         absl::StrCat("is ", Describe(*tensor), ", but is given ", indices.size(), " index(es)"));
    return Buffer();
  }

  Stmt Realize(const Stmt& stmt) {
    const ProducerRealize& realize = *stmt.As<ProducerRealize>();
    const Buffer buffer = buffers_.at(realize.producer);
    // An argument has its memory already.
    if (absl::c_any_of(func_.params, [&](const Param& param) { return param.buffer == buffer; }))
      return Rewrite(realize.body);
    if (!realized_.insert(realize.producer).second) Fail(*realize.producer, "is realized twice");
    BufferRealize moved{buffer, realize.ranges,
                        realize.condition ? Rewrite(realize.condition) : BoolConstant(true)};
    for (Range& range : moved.ranges) range = {Rewrite(range.min), Rewrite(range.extent)};
    in_scope_.insert(realize.producer);
    moved.body = Rewrite(realize.body);
    in_scope_.erase(realize.producer);
    return Stmt(std::move(moved), stmt.span());
  }

  AttrValue WithBuffers(AttrValue attr) {
    if (const auto* tensor = Get<ProducerRef>(attr))
      return {BufferOf(*tensor, /*must_be_in_scope=*/false)};
    if (auto* list = std::get_if<std::vector<AttrValue>>(&attr.value)) {
      for (AttrValue& item : *list) item = WithBuffers(item);
    }
    return attr;
  }

  Stmt MoveAttribute(const Stmt& stmt) {
    const Attribute& old = *stmt.As<Attribute>();
    const auto* subject = Get<ProducerRef>(old.subject);
    const std::optional<Tensor> tensor = subject != nullptr ? Tensor::From(*subject) : std::nullopt;
    std::vector<AttrValue> subjects = {old.subject};
    if (tensor && (old.key == kDoubleBufferScope || old.key == kRollingBufferScope)) {
      subjects.clear();
      for (const Tensor& output : tensor->siblings())
        subjects.insert(subjects.begin(), {output.producer()});
    }
    Stmt body = old.body;
    for (const AttrValue& each : subjects) {
      const Attribute moved{WithBuffers(each), old.key, WithBuffers(old.value), body};
      if (!status_.ok()) return stmt;
      AddHints(moved);
      body = old.key == kBufferBindScope ? Bind(moved, stmt.span())
             : subject != nullptr        ? InsideRealizes(moved, stmt.span())
                                         : Stmt(moved, stmt.span());
    }
    return body;
  }

  // Records an attribute as a hint for its buffer, since lowering ignores attributes.
  void AddHints(const Attribute& attribute) {
    const auto* buffer = Get<Buffer>(attribute.subject);
    if (buffer == nullptr) return;
    if (attribute.key == kDoubleBufferScope) doubled_.insert(*buffer);
    if (attribute.key != kBufferDimAlign) return;
    const std::vector<int64_t> numbers =
        Map(ExprsIn(attribute.value), [](const Expr& each) { return AsInt(each).value_or(-1); });
    const int64_t rank = (*buffer)->shape.size();
    if (numbers.size() != 3 || numbers[0] < 0 || numbers[0] >= rank || numbers[1] < 1 ||
        numbers[1] > StrideAlignment::kMaxFactor || numbers[2] < 0)
      return status_.Update(
          ErrorAt({}, absl::StrCat("the ", kBufferDimAlign, " of '", (*buffer)->name,
                                   "' must be a dimension, a factor and an offset")));
    alignments_[*buffer].push_back({rank - 1 - numbers[0], numbers[1], numbers[2] % numbers[1]});
  }

  static Stmt WithPrefetches(const Stmt& loop) {
    return Edit<For>(loop, [](For& copy) {
      for (const auto* attribute = copy.body.As<Attribute>(); attribute != nullptr;
           attribute = attribute->body.As<Attribute>()) {
        const auto* buffer = Get<Buffer>(attribute->subject);
        const std::vector<Expr> distance = ExprsIn(attribute->value);
        if (attribute->key == kPrefetchScope && buffer != nullptr && distance.size() == 1 &&
            AsInt(distance[0]) >= 0 && AsInt(distance[0]) <= kMaxSize)
          copy.directives.prefetches.push_back({(*buffer)->data, *AsInt(distance[0])});
      }
    });
  }

  // Wraps the attribute in a block, since only a block can define a buffer as part of another.
  Stmt Bind(const Attribute& attribute, const Span& span) {
    const auto* pair = Get<std::vector<AttrValue>>(attribute.subject);
    const bool is_pair = pair != nullptr && pair->size() == 2 && Get<Buffer>(pair->front()) &&
                         Get<Buffer>(pair->back());
    const std::vector<Expr> bounds = ExprsIn(attribute.value);
    if (!is_pair || bounds.size() != 2 * (*Get<Buffer>(pair->back()))->shape.size()) {
      status_.Update(ErrorAt(
          span,
          absl::StrCat("a ", kBufferBindScope,
                       " takes a buffer, a tensor, and a start and an extent for each dimension")));
      return attribute.body;
    }
    MatchBuffer match{*Get<Buffer>(pair->front()), {*Get<Buffer>(pair->back())}};
    for (size_t i = 0; i < bounds.size(); i += 2)
      match.source.ranges.push_back({bounds[i], bounds[i + 1]});
    const std::vector<BufferRegion> undeclared;
    return Stmt(Block{.reads = undeclared,
                      .writes = undeclared,
                      .matches = {match},
                      .body = Stmt(attribute, span)},
                span);
  }

  PrimFunc func_;
  absl::flat_hash_set<Buffer> doubled_;
  absl::flat_hash_map<Buffer, std::vector<StrideAlignment>> alignments_;
  absl::Status status_;
  absl::flat_hash_map<ProducerRef, Buffer> bound_;
  absl::flat_hash_map<ProducerRef, Buffer> buffers_;
  absl::flat_hash_set<ProducerRef> in_scope_;
  absl::flat_hash_set<ProducerRef> realized_;
  absl::flat_hash_set<std::string> names_;
  absl::flat_hash_map<std::string, int> suffixes_;
};

}  // namespace

absl::StatusOr<PrimFunc> ToPrimFunc(const std::vector<Arg>& args, const Stmt& body,
                                    const std::string& name, const std::vector<Binding>& bindings,
                                    const std::vector<Tensor>& temporaries) {
  return Bufferizer(bindings).Run(args, body, name, temporaries);
}

}  // namespace tenon::te
