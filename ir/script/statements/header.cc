#include "tenon/ir/script/statements/header.h"

#include <cstddef>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/script/values/buffers.h"
#include "tenon/ir/script/values/builtins.h"
#include "tenon/ir/script/values/operators.h"
#include "tenon/ir/target.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

// A larger let is not inlined into the header, as a chain of lets can double in size at each step.
constexpr int kMaxRepeatedNodes = 200;

constexpr std::pair<std::string_view, AxisKind> kAxisKinds[] = {
    {"spatial", AxisKind::kSpatial}, {"S", AxisKind::kSpatial}, {"reduce", AxisKind::kReduce},
    {"R", AxisKind::kReduce},        {"scan", AxisKind::kScan}, {"opaque", AxisKind::kOpaque},
};

std::vector<Expr*> LayoutOf(BufferNode& buffer) {
  std::vector<Expr*> layout;
  layout.reserve(buffer.shape.size() + buffer.strides.size() + 1);
  for (Expr& extent : buffer.shape) layout.push_back(&extent);
  for (Expr& stride : buffer.strides) layout.push_back(&stride);
  if (buffer.elem_offset) layout.push_back(&buffer.elem_offset);
  return layout;
}

}  // namespace

bool Header::Handles(std::string_view callee) {
  constexpr std::string_view kCallees[] = {"T.reads",      "T.writes",    "T.where",
                                           "T.block_attr", "T.func_attr", "T.match_buffer"};
  return callee.starts_with("T.axis.") || absl::c_linear_search(kCallees, callee);
}

absl::StatusOr<Value> Header::Apply(const Arguments& call, const std::vector<std::string>& names,
                                    Scope& scope) {
  const std::string name = names.empty() ? "unnamed" : names.front();
  if (call.callee == "T.match_buffer") return Match(call, name, scope);
  if ((call.callee == "T.func_attr") != (func_ != nullptr)) {
    return ErrorAt(call.span, absl::StrCat(call.callee, " belongs directly inside a ",
                                           func_ ? "block" : "function"));
  }
  if (call.callee == "T.axis.remap") return Remap(call, names, scope);
  if (call.callee.starts_with("T.axis.")) return DeclareAxis(call, name, scope);
  if (call.callee == "T.func_attr") {
    TENON_TRY(SetFunctionAttributes(call));
  } else if (call.callee == "T.block_attr") {
    for (Annotation& entry : TENON_TRY(ToAnnotations(TENON_TRY(call.Bind({"attrs"}, 1))[0]))) {
      block_->annotations.push_back(std::move(entry));
    }
  } else if (call.callee == "T.where") {
    if (block_->predicate)
      return ErrorAt(call.span, "this block has a T.where already", "join them with 'and'");
    block_->predicate =
        FromOutside(TENON_TRY(ToScalarCondition(TENON_TRY(call.Bind({"predicate"}, 1))[0])));
  } else {
    TENON_TRY(AddRegions(call));
  }
  return Value{{}, call.span};
}

absl::Status Header::SetFunctionAttributes(const Arguments& call) {
  const Value attrs = TENON_TRY(call.Bind({"attrs"}, 1))[0];
  const Annotations entries = TENON_TRY(ToAnnotations(attrs));
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto* target = attrs.As<Dict>()->values[i].As<Target>();
    if (entries[i].key == "target" && target != nullptr) {
      func_->target = *target;
    } else {
      func_->attrs.push_back(entries[i]);
    }
  }
  return absl::OkStatus();
}

absl::Status Header::AddRegions(const Arguments& call) {
  auto& regions = call.callee == "T.reads" ? block_->reads : block_->writes;
  if (regions)
    return ErrorAt(call.span, absl::StrCat("this block has a ", call.callee, " already"));
  if (!call.keywords.empty())
    return Mismatch(call.keywords.front().second, "a region without a keyword");
  regions.emplace();
  for (const Value& argument : call.positional) {
    for (const Value& item : ToItems(argument))
      regions->push_back(WithoutLets(TENON_TRY(ToRegion(item))));
  }
  return absl::OkStatus();
}

absl::StatusOr<Value> Header::Remap(const Arguments& call, const std::vector<std::string>& names,
                                    Scope& scope) {
  const Tuple args = TENON_TRY(call.Bind({"kinds", "bindings", "dtype"}, 2));
  const std::string kinds = TENON_TRY(ToText(args[0]));
  const Tuple loops = ToItems(args[1]);
  // One name may take all the axes, as a tuple.
  if (kinds.size() != loops.size() || (names.size() > 1 && kinds.size() != names.size())) {
    return ErrorAt(call.span,
                   absl::StrCat("T.axis.remap has ", kinds.size(), " kind(s) for ", loops.size(),
                                " loop(s) and ", names.size(), " name(s)"));
  }
  Tuple axes;
  for (size_t i = 0; i < loops.size(); ++i) {
    if (kinds[i] != 'S' && kinds[i] != 'R') return Mismatch(args[0], "the letters S and R");
    const Expr loop = TENON_TRY(ToExpr(loops[i]));
    const auto range = scope.ranges.find(Var::From(loop));
    if (range == scope.ranges.end()) {
      return ErrorAt(loops[i].span, "T.axis.remap takes loop variables",
                     "bind an expression with T.axis.spatial(extent, value) or T.axis.reduce");
    }
    axes.push_back(AddAxis(names.size() == loops.size() ? names[i] : absl::StrCat("v", i),
                           kinds[i] == 'S' ? AxisKind::kSpatial : AxisKind::kReduce, range->second,
                           loop, call.span, scope));
  }
  return Value{axes, call.span};
}

absl::StatusOr<Value> Header::DeclareAxis(const Arguments& call, const std::string& name,
                                          Scope& scope) {
  const std::optional<AxisKind> kind =
      FindIn(kAxisKinds, absl::StripPrefix(call.callee, "T.axis."));
  if (!kind) return UnknownCall(call);
  const Tuple args = TENON_TRY(call.Bind({"dom", "binding", "dtype"}, 2));
  Tuple bounds = ToItems(args[0]);
  if (bounds.size() == 1) bounds.insert(bounds.begin(), IntValue(0, call.span));
  if (bounds.size() != 2) return Mismatch(args[0], "an extent, or (start, stop)");
  Range domain = TENON_TRY(MakeRange(bounds[0], bounds[1], args[0].span));
  Expr value = TENON_TRY(ToNumber(args[1]));
  // Completion refuses a value that is no integer.
  if (value.type().is_integer() && !value.type().is_vector()) {
    value = TENON_TRY(Unify({value}, {domain.min}, call.span)).first;
    domain = {CastTo(value.type(), domain.min), CastTo(value.type(), domain.extent)};
  }
  return AddAxis(name, *kind, domain, value, call.span, scope);
}

Value Header::AddAxis(const std::string& name, AxisKind kind, Range domain, Expr value,
                      const Span& span, Scope& scope) {
  const Var var(name, domain.min.type(), span);
  domain = {Substitute(domain.min, lets_), Substitute(domain.extent, lets_)};
  value = FromOutside(value);
  block_->axes.push_back({var, kind, domain, std::move(value)});
  scope.ranges[var] = std::move(domain);
  scope.defined.insert(var);
  return {var, span};
}

absl::StatusOr<Value> Header::Match(const Arguments& call, const std::string& name, Scope& scope) {
  if (call.positional.empty())
    return ErrorAt(call.span, "T.match_buffer needs a handle or a region");
  const Value& source = call.positional.front();
  Arguments rest = call;
  rest.positional.erase(rest.positional.begin());
  if (rest.positional.empty() && !rest.Keyword("shape") && source.As<Selection>()) {
    Tuple extents;
    for (const Range& range : TENON_TRY(ToRegion(source)).ranges)
      extents.push_back({range.extent, source.span});
    rest.positional.push_back({std::move(extents), source.span});
  }
  BufferNode node = TENON_TRY(ReadBufferArguments(rest));
  node.name = name;
  const std::optional<BufferNode> hoisted = Hoisted(node);
  if (!hoisted || node.is_view) return ErrorAt(call.span, "a matched buffer cannot depend on data");
  node = *hoisted;

  if (func_ != nullptr) {
    const Var handle = TENON_TRY(ToPointer(source));
    const auto param =
        absl::c_find_if(func_->params, [&](const Param& p) { return p.var == handle; });
    if (param == func_->params.end() || param->buffer) {
      return Mismatch(source, "a T.handle parameter that has no buffer yet");
    }
    param->buffer = Buffer(std::move(node));
    return Value{param->buffer, call.span};
  }
  const BufferRegion region = WithoutLets(TENON_TRY(ToRegion(source)));
  if (call.positional.size() < 3 && !call.Keyword("dtype")) node.dtype = region.buffer->dtype;
  std::vector<Var> sizes = DefineSizes(node, scope);
  block_->matches.push_back({Buffer(std::move(node)), region, std::move(sizes)});
  return Value{block_->matches.back().buffer, call.span};
}

Stmt Header::FinishBlock(const Span& span) {
  absl::flat_hash_set<Buffer> wanted;
  for (const auto& regions : {block_->reads, block_->writes}) {
    for (const BufferRegion& region : regions.value_or(std::vector<BufferRegion>()))
      wanted.insert(region.buffer);
  }
  ForEach<BufferLoad>(block_->init, [&](const BufferLoad& load) { wanted.insert(load.buffer); });
  ForEach<BufferStore>(block_->init,
                       [&](const BufferStore& store) { wanted.insert(store.buffer); });

  std::vector<Stmt> before;
  std::vector<Stmt> body;
  BufferMap moved;
  const std::vector<Var> own = wanted.empty() ? std::vector<Var>() : VarsDefinedBy(Stmt(*block_));
  for (const Stmt& stmt : StatementsOf(block_->body)) {
    const auto* view = stmt.As<DeclareView>();
    std::optional<BufferNode> outside =
        view != nullptr && wanted.contains(view->buffer) ? Hoisted(*view->buffer) : std::nullopt;
    if (outside && !absl::c_linear_search(own, outside->data)) {
      for (Expr* expr : LayoutOf(*outside)) *expr = FromOutside(*expr);
      before.emplace_back(DeclareView{moved[view->buffer] = Buffer(*std::move(outside))},
                          stmt.span());
      continue;
    }
    body.push_back(stmt);
    // A block's own memory is no part of its regions.
    for (auto* regions : {&block_->reads, &block_->writes}) {
      if (outside && *regions)
        std::erase_if(**regions,
                      [&](const BufferRegion& region) { return region.buffer == view->buffer; });
    }
  }
  if (before.empty()) return Stmt(std::move(*block_), span);
  block_->body = Seq(body);
  return Seq({Seq(before), Substitute(Stmt(std::move(*block_), span), {}, moved)});
}

void Header::NoteLet(const Var& var, const Expr& value) {
  const Expr expanded = Substitute(value, lets_);
  if (CountNodes(expanded) <= kMaxRepeatedNodes && IsPure(expanded)) {
    lets_[var] = expanded;
  } else {
    opaque_lets_.insert(var);
  }
}

std::optional<BufferNode> Header::Hoisted(BufferNode node) const {
  for (Expr* expr : LayoutOf(node)) {
    *expr = Substitute(*expr, lets_);
    if (!IsPure(*expr) ||
        absl::c_any_of(VarsOf(*expr), [&](const Var& var) { return opaque_lets_.contains(var); }))
      return std::nullopt;
  }
  return node;
}

BufferRegion Header::WithoutLets(BufferRegion region) const {
  for (Range& range : region.ranges)
    range = {Substitute(range.min, lets_), Substitute(range.extent, lets_)};
  return region;
}

Expr Header::FromOutside(const Expr& expr) const {
  VarMap axes;
  for (const BlockAxis& axis : block_->axes) axes[axis.var] = CastTo(axis.var.type(), axis.value);
  return Substitute(Substitute(expr, lets_), axes);
}

std::vector<Var> DefineSizes(const BufferNode& buffer, Header::Scope& scope) {
  BufferNode copy = buffer;
  std::vector<Var> sizes;
  for (const Expr* expr : LayoutOf(copy)) {
    for (const Var& var : VarsOf(*expr)) {
      if (scope.defined.insert(var).second) sizes.push_back(var);
    }
  }
  return sizes;
}

}  // namespace tenon::script
