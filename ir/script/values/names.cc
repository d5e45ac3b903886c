#include "tenon/ir/script/values/names.h"

#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/span.h"
#include "tenon/ir/visit.h"

namespace tenon::script {
namespace {

// The most parts that a name's value can have. Without a limit, `a = (a, a)` doubles each line.
constexpr int64_t kMaxNamedParts = 1000;

constexpr std::string_view kNamespaces[] = {"tvm.script.tir",
                                            "tvm.script.tirx",
                                            "tvm.script.s_tir",
                                            "tvm.script.ty",
                                            "tvm.script.parser.tir",
                                            "tvm.script.parser.tirx",
                                            "tvm.script.ir_builder.tir",
                                            "tvm.script.ir_builder.tirx",
                                            "tvm.tirx.script",
                                            "tvm.tir",
                                            "tvm.tirx",
                                            "tvm.te"};

constexpr std::pair<std::string_view, std::string_view> kOtherSpellings[] = {
    {"T.sblock", "T.block"},
    {"T.sblock_attr", "T.block_attr"},
    {"T.buffer_decl", "T.Buffer"},
    {"T.buffer", "T.Buffer"},
    {"T.boolean", "T.bool"},
    {"T.Bind", "T.bind"},
    {"T.fabs", "T.abs"},
    {"T.nearbyint", "T.round"},
    {"T.power", "T.pow"},
    {"T.ramp", "T.Ramp"},
    {"T.broadcast", "T.Broadcast"},
    {"T.inline", "T.macro"},
    {"T.Ptr", "T.handle"},
    {"T.buffer_var", "T.handle"},
    {"T.SizeVar", "T.Var"},
    {"T.call_pure_extern", "T.call_extern"},
    {"T.indexdiv", "T.floordiv"},
    {"T.indexmod", "T.floormod"},
    {"T.BitwiseAnd", "T.bitwise_and"},
    {"T.BitwiseOr", "T.bitwise_or"},
    {"T.BitwiseXor", "T.bitwise_xor"},
    {"T.BitwiseNot", "T.bitwise_not"},
    {"T.LShift", "T.shift_left"},
    {"T.RShift", "T.shift_right"},
    {"T.uint1", "T.bool"},
    {"T.Tensor", "T.Buffer"},
    {"T.f16", "T.float16"},
    {"T.bf16", "T.bfloat16"},
    {"T.f32", "T.float32"},
    {"T.f64", "T.float64"},
    {"T.i8", "T.int8"},
    {"T.i16", "T.int16"},
    {"T.i32", "T.int32"},
    {"T.i64", "T.int64"},
    {"T.u8", "T.uint8"},
    {"T.u16", "T.uint16"},
    {"T.u32", "T.uint32"},
    {"T.u64", "T.uint64"},
    {"tvm.target.Target", "T.target"},
    {"tvm.runtime.const", "T.const"},
    {"tvm.ir.Range", "T.Range"},
    {"typing.TypeVar", "TypeVar"},
};

// Counts until `budget` runs out.
void CountParts(const Value& value, int64_t& budget) {
  if (--budget < 0) return;
  if (const auto* expr = value.As<Expr>()) budget -= CountNodes(*expr);
  if (const auto* part = value.As<Selection>()) {
    for (const Subscript& subscript : part->subscripts) budget -= CountNodes(subscript.range.min);
  }
  const auto* dict = value.As<Dict>();
  for (const Tuple* items :
       {value.As<Tuple>(), dict ? &dict->keys : nullptr, dict ? &dict->values : nullptr}) {
    if (items != nullptr)
      absl::c_for_each(*items, [&](const Value& item) { CountParts(item, budget); });
  }
}

}  // namespace

Names::Names() : scopes_(1), present_(&scopes_.front()) {}

Names::Inner::Inner(Names& names, Scope* outer)
    : names_(names),
      previous_(names.present_),
      scope_(names.scopes_.insert(names.scopes_.end(), {outer != nullptr ? outer : previous_})) {
  names_.present_ = &*scope_;
}

Names::Inner::~Inner() {
  names_.present_ = previous_;
  if (!scope_->is_captured) names_.scopes_.erase(scope_);
}

Scope* Names::Capture() {
  for (Scope* scope = present_; scope != nullptr; scope = scope->outer) scope->is_captured = true;
  return present_;
}

void Names::Bind(const std::string& name, Value value) {
  int64_t budget = kMaxNamedParts;
  CountParts(value, budget);
  if (budget < 0)
    value.held =
        ErrorAt(value.span, absl::StrCat("'", name, "' has over ", kMaxNamedParts, " parts"));
  present_->values[name] = std::move(value);
}

void Names::BindImport(const std::string& name, std::string_view path) {
  Bind(name, {Imported{CanonicalPath(std::string(path))}});
}

void Names::Invalidate(const std::string& name, const absl::Status& reason) {
  for (Scope* scope = present_; scope->outer != nullptr; scope = scope->outer) {
    const auto found = scope->values.find(name);
    if (found == scope->values.end()) continue;
    found->second.held = reason;
    return;
  }
}

const Value* Names::Find(const std::string& name) const {
  for (const Scope* scope = present_; scope != nullptr; scope = scope->outer) {
    const auto found = scope->values.find(name);
    if (found != scope->values.end()) return &found->second;
  }
  return nullptr;
}

const Value* Names::Read(const std::string& name) {
  const Value* value = Find(name);
  const auto& module = scopes_.front().values;
  if (const auto found = module.find(name);
      found != module.end() && value == &found->second && !value->As<Imported>())
    read_.insert(name);
  return value;
}

std::vector<std::string_view> Names::Visible() const {
  std::vector<std::string_view> names;
  for (const Scope* scope = present_; scope != nullptr; scope = scope->outer) {
    for (const auto& [name, value] : scope->values) {
      if (!value.As<Imported>()) names.push_back(name);
    }
  }
  return names;
}

std::string CanonicalPath(std::string path) {
  if (path.starts_with("tvm.")) {
    if (absl::c_linear_search(kNamespaces, path)) return "T";
    const size_t dot = path.rfind('.');
    if (absl::c_linear_search(kNamespaces, path.substr(0, dot))) path.replace(0, dot, "T");
  }
  if (path == "T.script" || path == "tenon.T") return "T";
  for (const auto& [other, usual] : kOtherSpellings) {
    if (other.size() == path.size() && other.back() == path.back() && other == path)
      return std::string(usual);
  }
  return path;
}

}  // namespace tenon::script
