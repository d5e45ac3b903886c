#include "tenon/ir/attributes.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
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
constexpr std::string_view kStateKey = "tenon.state";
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

// The buffers that `scope` loads or stores, each once.
std::vector<Buffer> BuffersIn(const Stmt& scope) {
  std::vector<Buffer> buffers;
  absl::flat_hash_set<Buffer> seen;
  const auto add = [&](const auto& access) {
    if (seen.insert(access.buffer).second) buffers.push_back(access.buffer);
  };
  ForEach<BufferLoad>(scope, add);
  ForEach<BufferStore>(scope, add);
  return buffers;
}

// The numbers of each hint for a buffer. A hint never changes a result, so one that makes no sense
// is dropped.
std::vector<std::vector<int64_t>> HintsFor(const Buffer& buffer, const List& list, size_t count) {
  std::vector<std::vector<int64_t>> hints;
  for (const AttrValue& hint : list) {
    const List items = ValueAs<List>(hint);
    if (items.empty() || ValueAs<std::string>(items[0]) != buffer->name) continue;
    std::vector<int64_t> numbers;
    for (const AttrValue& item : items) {
      const int64_t number = AsInt(ValueAs<Expr>(item)).value_or(-1);
      if (number >= 0 && number <= kMaxSize) numbers.push_back(number);
    }
    if (numbers.size() == count) hints.push_back(std::move(numbers));
  }
  return hints;
}

void SpellHint(Annotations& spelled, std::string_view key, const Buffer& buffer,
               const std::vector<int64_t>& numbers) {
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
      const List prefetches = ValueAs<List>(Take(copy.annotations, kPrefetchKey));
      if (prefetches.empty()) return;
      for (const Buffer& buffer : BuffersIn(stmt)) {
        for (const std::vector<int64_t>& numbers : HintsFor(buffer, prefetches, 1))
          copy.directives.prefetches.push_back({buffer->data, numbers[0]});
      }
    });
  });
  FunctionDirectives& directives = func.directives;
  for (const auto& [key, text] : kTexts)
    directives.*text = ValueAs<std::string>(Take(func.attrs, key));
  for (const auto& [key, proof] : kProofs) {
    if (ValueAs<Expr>(Take(func.attrs, key))) directives.bounds = proof;
  }
  directives.offloads_rest = IsInt(ValueAs<Expr>(Take(func.attrs, kOffloadRestKey)), 1);
  const List alignments = ValueAs<List>(Take(func.attrs, kStorageAlignKey));
  const List doubled = ValueAs<List>(Take(func.attrs, kDoubleBufferKey));
  if (alignments.empty() && doubled.empty()) return func;
  func.body = RedefineBuffers(func.body, [&](const Buffer& /*original*/, const Buffer& buffer) {
    return Edit(buffer, [&](BufferNode& copy) {
      for (const std::vector<int64_t>& numbers : HintsFor(buffer, alignments, 3))
        copy.alignments.push_back({numbers[0], numbers[1], numbers[2]});
      copy.is_double_buffered = !HintsFor(buffer, doubled, 0).empty();
    });
  });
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
  for (const Buffer& buffer : BuffersIn(func.body)) {
    for (const auto& [dimension, factor, offset] : buffer->alignments)
      SpellHint(spelled, kStorageAlignKey, buffer, {dimension, factor, offset});
    if (buffer->is_double_buffered) SpellHint(spelled, kDoubleBufferKey, buffer, {});
  }
  return spelled;
}

Annotations SpellAnnotations(const For& loop) {
  Annotations spelled = loop.annotations;
  for (const auto& [key, flag] : kLoopFlags) {
    if (loop.directives.*flag) SetAnnotation(spelled, key, {BoolConstant(true)});
  }
  for (const auto& [data, distance] : loop.directives.prefetches) {
    for (const Buffer& buffer : BuffersIn(loop.body)) {
      if (buffer->data == data) SpellHint(spelled, kPrefetchKey, buffer, {distance});
    }
  }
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

void SetStates(PrimFunc& func, const std::vector<std::string>& names) {
  std::vector<AttrValue> list;
  list.reserve(names.size());
  for (const std::string& name : names) list.push_back({name});
  SetAnnotation(func.attrs, kStateKey, list.empty() ? AttrValue() : AttrValue{list});
}

bool IsState(const PrimFunc& func, const Param& param) {
  const auto entry =
      absl::c_find_if(func.attrs, [](const Annotation& each) { return each.key == kStateKey; });
  const auto* list = entry != func.attrs.end()
                         ? std::get_if<std::vector<AttrValue>>(&entry->value.value)
                         : nullptr;
  // A model's output may have the name of an input, which comes first.
  const auto first =
      absl::c_find_if(func.params, [&](const Param& each) { return each.name() == param.name(); });
  return list != nullptr && first->var == param.var &&
         absl::c_any_of(*list, [&](const AttrValue& each) {
           const auto* name = std::get_if<std::string>(&each.value);
           return name != nullptr && *name == param.name();
         });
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
