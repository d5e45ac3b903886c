#include "tenon/ir/attributes.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

constexpr std::pair<std::string_view, bool LoopDirectives::*> kLoopFlags[] = {
    {"tenon.whole_workgroup", &LoopDirectives::is_whole_workgroup},
    {kIndependentKey, &LoopDirectives::is_independent},
    {kByHandKey, &LoopDirectives::is_by_hand},
    {"tenon.turns", &LoopDirectives::takes_turns}};
constexpr std::pair<std::string_view, std::string FunctionDirectives::*> kTexts[] = {
    {kScheduleKey, &FunctionDirectives::schedule},
    {"tenon.reassociated", &FunctionDirectives::reordered_reduction}};
constexpr std::pair<std::string_view, BoundsProof> kProofs[] = {
    {"tenon.bounds_proved_but_for_gathers", BoundsProof::kAllButGathers},
    {"tenon.bounds_proved", BoundsProof::kComplete}};
constexpr std::string_view kOffloadRestKey = "tenon.offload_rest";
// Each of these three holds a list of hints, and each hint a buffer's name and some numbers.
constexpr std::string_view kStorageAlignKey = "tenon.storage_align";
constexpr std::string_view kDoubleBufferKey = "tenon.double_buffer";
constexpr std::string_view kPrefetchKey = "tenon.prefetch";
constexpr std::string_view kMarkKey = "tenon.mark";
constexpr std::string_view kGlobalSymbolKey = "global_symbol";

using List = std::vector<AttrValue>;

// An empty T if the attribute holds something else.
template <class T>
T ValueAs(const AttrValue& attribute) {
  const T* value = std::get_if<T>(&attribute.value);
  return value != nullptr ? *value : T();
}

// Removes the entry, and returns its value. That is empty if there was none.
AttrValue Take(Annotations& annotations, std::string_view key) {
  AttrValue value;
  std::erase_if(annotations, [&](const Annotation& entry) {
    if (entry.key == key) value = entry.value;
    return entry.key == key;
  });
  return value;
}

// The first buffer that `scope` accesses and that `is_wanted`, or null.
Buffer FindBuffer(const Stmt& scope, absl::FunctionRef<bool(const Buffer&)> is_wanted) {
  Buffer found;
  const auto consider = [&](const Buffer& buffer) {
    if (!found && is_wanted(buffer)) found = buffer;
  };
  ForEach<BufferLoad>(scope, [&](const BufferLoad& load) { consider(load.buffer); });
  ForEach<BufferStore>(scope, [&](const BufferStore& store) { consider(store.buffer); });
  return found;
}

// A hint never changes a result, so one that makes no sense is dropped.
std::vector<std::pair<Var, std::vector<int64_t>>> ReadHints(const AttrValue& list, size_t count,
                                                            const Stmt& scope) {
  std::vector<std::pair<Var, std::vector<int64_t>>> hints;
  for (const AttrValue& hint : ValueAs<List>(list)) {
    const List items = ValueAs<List>(hint);
    std::vector<int64_t> numbers;
    for (const AttrValue& item : items) {
      const int64_t number = AsInt(ValueAs<Expr>(item)).value_or(-1);
      if (number >= 0 && number <= kMaxSize) numbers.push_back(number);
    }
    if (items.empty() || numbers.size() != count) continue;
    const auto is_named = [&](const Buffer& each) {
      return each->name == ValueAs<std::string>(items[0]);
    };
    if (const Buffer buffer = FindBuffer(scope, is_named))
      hints.emplace_back(buffer->data, numbers);
  }
  return hints;
}

void SpellHint(Annotations& spelled, std::string_view key, const Stmt& scope, const Var& data,
               const std::vector<int64_t>& numbers) {
  const Buffer buffer = FindBuffer(scope, [&](const Buffer& each) { return each->data == data; });
  if (!buffer) return;
  List items = {{buffer->name}};
  for (const int64_t number : numbers) items.push_back({Index(number)});
  List hints = ValueAs<List>(Take(spelled, key));
  hints.push_back({std::move(items)});
  SetAnnotation(spelled, key, {std::move(hints)});
}

}  // namespace

PrimFunc ReadDirectives(PrimFunc func) {
  func.body = RewriteEach<For>(func.body, [](const For& loop, const Stmt& stmt) {
    if (loop.annotations.empty()) return stmt;
    return Edit<For>(stmt, [&](For& copy) {
      for (const auto& [key, flag] : kLoopFlags)
        SetAnnotation(copy, key, Take(copy.annotations, key));
      for (const auto& [data, numbers] : ReadHints(Take(copy.annotations, kPrefetchKey), 1, stmt))
        copy.directives.prefetches.push_back({data, numbers[0]});
    });
  });
  FunctionDirectives& directives = func.directives;
  for (const auto& [key, text] : kTexts)
    directives.*text = ValueAs<std::string>(Take(func.attrs, key));
  for (const auto& [key, proof] : kProofs) {
    if (ValueAs<Expr>(Take(func.attrs, key))) directives.bounds = proof;
  }
  directives.offloads_rest = IsInt(ValueAs<Expr>(Take(func.attrs, kOffloadRestKey)), 1);
  for (const auto& [data, numbers] : ReadHints(Take(func.attrs, kStorageAlignKey), 3, func.body))
    directives.alignments.push_back({data, numbers[0], numbers[1], numbers[2]});
  for (const auto& [data, none] : ReadHints(Take(func.attrs, kDoubleBufferKey), 0, func.body))
    directives.double_buffered.push_back(data);
  return func;
}

Annotations SpellAttributes(const PrimFunc& func) {
  const FunctionDirectives& directives = func.directives;
  Annotations spelled = func.attrs;
  for (const auto& [key, text] : kTexts) {
    if (!(directives.*text).empty()) SetAnnotation(spelled, key, {directives.*text});
  }
  for (const auto& [key, proof] : kProofs) {
    if (directives.bounds == proof) SetAnnotation(spelled, key, {BoolConstant(true)});
  }
  if (directives.offloads_rest) SetAnnotation(spelled, kOffloadRestKey, {BoolConstant(true)});
  for (const auto& [data, dimension, factor, offset] : directives.alignments)
    SpellHint(spelled, kStorageAlignKey, func.body, data, {dimension, factor, offset});
  for (const Var& data : directives.double_buffered)
    SpellHint(spelled, kDoubleBufferKey, func.body, data, {});
  return spelled;
}

Annotations SpellAnnotations(const For& loop) {
  Annotations spelled = loop.annotations;
  for (const auto& [key, flag] : kLoopFlags) {
    if (loop.directives.*flag) SetAnnotation(spelled, key, {BoolConstant(true)});
  }
  for (const auto& [data, distance] : loop.directives.prefetches)
    SpellHint(spelled, kPrefetchKey, loop.body, data, {distance});
  return spelled;
}

void SetAnnotation(Annotations& annotations, std::string_view key, const AttrValue& value) {
  Take(annotations, key);
  if (!std::holds_alternative<std::monostate>(value.value))
    annotations.push_back({std::string(key), value});
}

void SetAnnotation(For& loop, std::string_view key, const AttrValue& value) {
  const auto* flag = absl::c_find_if(kLoopFlags, [&](const auto& row) { return row.first == key; });
  if (flag == std::end(kLoopFlags)) return SetAnnotation(loop.annotations, key, value);
  loop.directives.*flag->second = IsInt(ValueAs<Expr>(value), 1);
}

bool IsReservedKey(std::string_view key) {
  return key.starts_with("tenon.") && key != kIndependentKey && key != kByHandKey;
}

const std::string* GlobalSymbolOf(const PrimFunc& func) {
  for (const auto& [key, value] : func.attrs) {
    if (key == kGlobalSymbolKey) return std::get_if<std::string>(&value.value);
  }
  return nullptr;
}

void SetGlobalSymbol(PrimFunc& func, std::string symbol) {
  SetAnnotation(func.attrs, kGlobalSymbolKey, {std::move(symbol)});
}

bool HasDefaultCallingConvention(const PrimFunc& func) {
  return absl::c_all_of(func.attrs, [](const Annotation& entry) {
    return entry.key != "calling_conv" || IsInt(ValueAs<Expr>(entry.value), 0);
  });
}

bool LaunchesThread(const Attribute& attribute) {
  return attribute.key == "thread_extent" || attribute.key == "virtual_thread";
}

bool RunsOnDevice(const Attribute& attribute) {
  return attribute.key == "thread_extent" || attribute.key == "pipeline_exec_scope";
}

Var VolatileMemoryOf(const Attribute& attribute) {
  if (attribute.key != "volatile_scope") return Var();
  if (const auto buffer = ValueAs<Buffer>(attribute.subject)) return buffer->data;
  const auto data = ValueAs<Expr>(attribute.subject);
  return data && data.type() == kHandle ? Var::From(data) : Var();
}

const Formula* ReducerOf(const Attribute& attribute) {
  return attribute.key == "reduce_scope" ? std::get_if<Formula>(&attribute.subject.value) : nullptr;
}

Stmt ProfileMark(std::string name) {
  return Stmt(Attribute{{}, std::string(kMarkKey), {std::move(name)}, Seq({})});
}

const std::string* ProfileMarkOf(const Attribute& attribute) {
  return attribute.key == kMarkKey ? std::get_if<std::string>(&attribute.value.value) : nullptr;
}

}  // namespace tenon
