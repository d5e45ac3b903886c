#include "tenon/driver/call.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <ranges>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/driver/size_values.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

class Preparer {
 public:
  Preparer(const PrimFunc& func, CallData::Given given, std::optional<uint64_t> seed)
      : func_(func),
        given_(std::move(given)),
        seeded_(seed.has_value()),
        random_(seed.value_or(0)) {
    FindUses();
  }

  absl::StatusOr<std::vector<CallData::Item>> Run() {
    std::vector<Var> scalars = func_.sizes;
    std::vector<SizeValues::Given> shapes;
    for (const Param& param : func_.params) {
      if (!param.buffer) scalars.push_back(param.var);
      Tensor* tensor = GivenTensor(param);
      if (tensor == nullptr) continue;
      TENON_TRY(AdaptTo(param.buffer, *tensor));
      shapes.push_back({param.buffer, tensor->shape()});
    }
    for (const Var& var : scalars) {
      const auto found = given_.find(var.name());
      if (found != given_.end() && std::holds_alternative<Scalar>(found->second))
        values_.Set(var, std::get<Scalar>(found->second));
    }
    values_.Solve(shapes);
    for (const Var& var : scalars) TENON_TRY(ChooseScalar(var));
    std::vector<CallData::Item> items;
    for (const Param& param : func_.params) {
      if (param.buffer) {
        items.emplace_back(TENON_TRY(MakeTensor(param)));
      } else {
        items.emplace_back(values_.at(param.var));
      }
    }
    return items;
  }

 private:
  void FindUses() {
    // What a reduction reads of its own result is not an input.
    inputs_ = EffectsOf(RewriteEach<Block>(func_.body, [](const Block& block, const Stmt& stmt) {
                if (!block.init) return stmt;
                const Effects init = EffectsOf(block.init);
                return RewriteEach<BufferLoad>(stmt, [&](const BufferLoad& load, const Expr& expr) {
                  const bool own = init.writes.contains(load.buffer->data) &&
                                   !init.reads.contains(load.buffer->data);
                  return own ? IntConstant(expr.type(), 0) : expr;
                });
              })).reads;
    outputs_ = EffectsOf(func_.body).writes;
    const auto note = [&](const Expr& index) { index_data_.merge(EffectsOf(index).reads); };
    const std::vector<Access> accesses = FindAccesses(func_.body);
    // From the last access back, so that indices are traced through the stages that copy them.
    for (const Access& access : std::views::reverse(accesses)) {
      absl::c_for_each(access.indices, note);
      if (const auto* store = access.statement.As<BufferStore>();
          access.is_write && store != nullptr && index_data_.contains(access.data))
        note(store->value);
      if (access.buffer && access.buffer->table && !ArePure(access.indices))
        gathered_tables_.push_back(access.buffer);
      for (const Varying& loop : access.loops) {
        if (loop.range.min) note(loop.range.min + loop.range.extent);
      }
    }
  }

  Tensor* GivenTensor(const Param& param) {
    const auto found = given_.find(param.name());
    if (!param.buffer || found == given_.end()) return nullptr;
    // A model's output may have the name of an input, which comes first.
    const auto first = absl::c_find_if(
        func_.params, [&](const Param& each) { return each.name() == param.name(); });
    return first->var == param.var ? std::get_if<Tensor>(&found->second) : nullptr;
  }

  bool IsInAShape(const Var& var) const {
    return absl::c_any_of(func_.params, [&](const Param& param) {
      return param.buffer && Mentions(param.buffer->shape, var);
    });
  }

  static absl::Status Missing(const Span& span, const std::string& name, std::string_view example) {
    return ErrorAt(Diagnostic::kBadUsage, span, absl::StrCat("'", name, "' is not given"),
                   absl::StrCat("pass --in ", name, "=", example, ", or --random SEED"));
  }

  absl::Status ChooseScalar(const Var& var) {
    const bool is_layout = absl::c_linear_search(func_.sizes, var) && !IsInAShape(var);
    if (values_.Has(var) || is_layout) return absl::OkStatus();
    if (var.type() == kHandle)
      return ErrorAt(var.span(), absl::StrCat("the handle '", var.name(), "' has no buffer"),
                     "describe it with T.match_buffer");
    if (!seeded_) return Missing(var.span(), var.name(), "VALUE");
    // A size is odd, so that loops have tails. Any other scalar may be an index, so it is smaller
    // than every size.
    const int64_t small = IsInAShape(var) ? 5 + 2 * (random_() % 8) : 1 + random_() % 4;
    values_.Set(var, var.type().is_integer() ? Scalar::FromBits(var.type(), small)
                                             : RandomScalar(var.type()));
    return absl::OkStatus();
  }

  Scalar RandomScalar(DataType type) {
    const uint64_t bits = random_();
    if (type.is_float()) return Scalar::FromDouble(type, std::ldexp(bits >> 11, -52) - 1);
    if (type.is_bool()) return Scalar::FromBool(bits % 2 != 0);
    // Narrow and unsigned integers tend to be quantized or packed, and use all their bits.
    return type.is_signed() && type.bits > 8 ? Scalar::FromBits(type, bits % 201 - 100)
                                             : Scalar::FromBits(type, bits);
  }

  // The least dimension above 1 of any argument or table that data indexes, at most 127. Random
  // indices stay below it.
  int64_t IndexLimit() const {
    std::optional<int64_t> least;
    for (const Buffer& buffer : Joined(Map(func_.params, &Param::buffer), gathered_tables_)) {
      for (const Expr& extent : buffer ? buffer->shape : std::vector<Expr>()) {
        const int64_t value = values_.ValueOf(extent).value_or(0);
        if (value > 1) least = std::min(value, least.value_or(INT8_MAX));
      }
    }
    return least.value_or(1);
  }

  absl::StatusOr<Tensor> MakeTensor(const Param& param) {
    const Buffer& buffer = param.buffer;
    Tensor* given = GivenTensor(param);
    std::vector<int64_t> shape = given != nullptr ? given->shape() : std::vector<int64_t>();
    for (size_t d = shape.size(); d < buffer->shape.size(); ++d)
      shape.push_back(values_.ValueOf(buffer->shape[d]).value_or(-1));
    // A stride that is free to be anything is made compact.
    std::vector<int64_t> strides(buffer->strides.size());
    for (size_t d = strides.size(); d-- > 0;) {
      const uint64_t compact =
          d + 1 == strides.size() ? 1 : static_cast<uint64_t>(strides[d + 1]) * shape[d + 1];
      strides[d] = values_.ValueOf(buffer->strides[d]).value_or(compact);
      if (const Var free = Var::From(buffer->strides[d]))
        values_.Set(free, Scalar::FromBits(free.type(), strides[d]));
    }
    for (size_t d = 0; d < shape.size(); ++d) {
      const int64_t declared = values_.ValueOf(buffer->shape[d]).value_or(shape[d]);
      if (declared == shape[d]) continue;
      return ErrorAt(buffer->span, absl::StrCat("argument '", buffer->name, "': dimension ", d,
                                                " is ", shape[d], ", but must be ", declared));
    }
    if (given != nullptr && strides.empty()) return std::move(*given);
    const bool is_input = given == nullptr && inputs_.contains(buffer->data);
    if (is_input && !seeded_ && !outputs_.contains(buffer->data))
      return Missing(buffer->span, buffer->name, "FILE.npy");
    absl::StatusOr<Tensor> tensor = given != nullptr ? given->WithStrides(strides)
                                                     : Tensor::Zeros(buffer->dtype, shape, strides);
    if (!tensor.ok())
      return ErrorAt(buffer->span,
                     absl::StrCat("argument '", buffer->name, "': ", tensor.status().message()));
    const DataType element = buffer->dtype.element();
    const int64_t limit =
        element.is_integer() && index_data_.contains(buffer->data) ? IndexLimit() : 0;
    for (int64_t i = 0; is_input && seeded_ && i < tensor->size(); ++i) {
      tensor->Set(i,
                  limit > 0 ? Scalar::FromBits(element, random_() % limit) : RandomScalar(element));
    }
    return tensor;
  }

  const PrimFunc& func_;
  CallData::Given given_;
  bool seeded_;
  std::mt19937_64 random_;
  SizeValues values_;
  absl::flat_hash_set<Var> inputs_;
  absl::flat_hash_set<Var> outputs_;
  absl::flat_hash_set<Var> index_data_;
  std::vector<Buffer> gathered_tables_;
};

}  // namespace

absl::StatusOr<CallData> CallData::Prepare(const PrimFunc& func, Given given,
                                           std::optional<uint64_t> seed) {
  const PrimFunc wide = WidenIndexArithmetic(func);
  CallData call;
  call.items_ = TENON_TRY(Preparer(wide, std::move(given), seed).Run());
  return call;
}

absl::StatusOr<CallData> CallData::Copy() const {
  CallData copy;
  for (const Item& item : items_) {
    if (const auto* tensor = std::get_if<Tensor>(&item)) {
      copy.items_.emplace_back(TENON_TRY(tensor->WithStrides(tensor->strides())));
    } else {
      copy.items_.emplace_back(std::get<Scalar>(item));
    }
  }
  return copy;
}

std::vector<Argument> CallData::Arguments() {
  std::vector<Argument> arguments;
  for (Item& item : items_) {
    auto* tensor = std::get_if<Tensor>(&item);
    arguments.push_back(tensor != nullptr ? Argument(tensor->AsDLTensor())
                                          : Argument(std::get<Scalar>(item)));
  }
  return arguments;
}

absl::Status AdaptTo(const Buffer& buffer, Tensor& tensor) {
  const DataType type = buffer->dtype;
  const bool same_element = tensor.dtype() == type.element() ||
                            (type.element() == kBFloat16 && tensor.dtype() == kUInt16);
  const size_t rank = buffer->shape.size() + (type.is_vector() ? 1 : 0);
  if (!same_element || tensor.shape().size() != rank ||
      (type.is_vector() && tensor.shape().back() != type.lanes)) {
    return ErrorAt(buffer->span,
                   absl::StrCat("argument '", buffer->name, "' must be ", type.element().name(),
                                " with ", rank, " dimension(s), but is ",
                                DescribeArray(tensor.dtype(), tensor.shape())));
  }
  tensor = std::move(tensor).Reinterpreted(type);
  return absl::OkStatus();
}

std::vector<size_t> OutputsOf(const PrimFunc& func) {
  const Effects effects = EffectsOf(func.body);
  std::vector<size_t> outputs;
  for (size_t i = 0; i < func.params.size(); ++i) {
    if (func.params[i].buffer && effects.writes.contains(func.params[i].buffer->data))
      outputs.push_back(i);
  }
  return outputs;
}

}  // namespace tenon
