#include "tenon/transforms/schedule/text_steps.h"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/composite_steps.h"
#include "tenon/transforms/schedule/primitives/loops.h"

namespace tenon {
namespace {

using script::Tuple;
using script::Value;
using Result = absl::StatusOr<Value>;

// What sample_compute_location gives in place of a loop.
constexpr std::string_view kAtRoot = "<root>";
constexpr std::string_view kInlined = "<inlined>";

// One call, with its arguments in the order of the step's parameters.
class Step {
 public:
  Step(Schedule& schedule, const IntrinsicLibrary& library, Tuple args, Span span)
      : sch(schedule), library(library), args(std::move(args)), span_(std::move(span)) {}

  absl::StatusOr<std::string> Block(int i) const { return BlockOf(args[i]); }
  absl::StatusOr<Var> Loop(int i) const { return LoopOf(args[i]); }
  absl::StatusOr<std::string> Text(int i) const { return script::ToText(args[i]); }
  absl::StatusOr<int64_t> Int(int i, int64_t fallback = 0) const {
    return args[i].is_none() ? fallback : script::ToConstantInt(args[i]);
  }
  bool Flag(int i) const { return script::TruthOf(args[i]).value_or(false); }

  absl::StatusOr<Schedule::Place> Place(int i) const {
    if (const auto* block = args[i].As<std::string>()) return Schedule::Place(*block);
    const absl::StatusOr<Var> loop = Loop(i);
    return loop.ok() ? absl::StatusOr<Schedule::Place>(*loop)
                     : script::Mismatch(args[i], "a block or a loop");
  }

  absl::StatusOr<std::vector<Var>> Loops(int i) const { return Each<Var>(i, LoopOf); }
  absl::StatusOr<std::vector<std::string>> Blocks(int i) const {
    return Each<std::string>(i, BlockOf);
  }
  absl::StatusOr<std::vector<int64_t>> Ints(int i) const {
    return Each<int64_t>(i, script::ToConstantInt);
  }

  // TVM writes -1 for a tile size that it leaves open.
  absl::StatusOr<Factors> FactorList(int i) const {
    return Each<std::optional<int64_t>>(
        i, [](const Value& value) -> absl::StatusOr<std::optional<int64_t>> {
          const int64_t factor = value.is_none() ? -1 : TENON_TRY(script::ToConstantInt(value));
          return factor == -1 ? std::nullopt : std::optional(factor);
        });
  }

  // A buffer, given by its name, or as an index or a pair such as ("read", 0) into the buffers of
  // the block that is the argument `block`.
  absl::StatusOr<Buffer> BufferAt(int i, Direction direction, int block = 0) const {
    if (const auto* name = args[i].As<std::string>()) return sch.BufferNamed(*name);
    const Tuple parts = script::ToItems(args[i]);
    const auto* word = parts.size() == 2 ? parts[0].As<std::string>() : nullptr;
    if (word != nullptr ? *word != "read" && *word != "write" : parts.size() > 1)
      return script::Mismatch(args[i], "a buffer's name or index, or a pair such as (\"read\", 0)");
    if (word != nullptr) direction = *word == "read" ? Direction::kRead : Direction::kWrite;
    return sch.BufferOf(TENON_TRY(Block(block)), direction,
                        parts.empty() ? 0 : TENON_TRY(script::ToConstantInt(parts.back())));
  }

  Result Give(const absl::Status& status) const {
    return status.ok() ? Result(Value{{}, span_}) : status;
  }
  Result Give(const std::string& block) const { return Value{block, span_}; }
  Result Give(const Var& loop) const { return Value{Expr(loop), span_}; }
  Result Give(int64_t number) const {
    return Value{script::Literal{Scalar::FromInt(kInt64, number)}, span_};
  }
  template <class T>
  Result Give(const std::vector<T>& items) const {
    Tuple values;
    for (const T& item : items) values.push_back(*Give(item));
    return Value{std::move(values), span_};
  }
  template <class T>
  Result Give(const absl::StatusOr<T>& result) const {
    return result.ok() ? Give(*result) : result.status();
  }

  absl::Status Error(std::string_view message, std::string_view hint = "") const {
    return ErrorAt(span_, message, hint);
  }

  Schedule& sch;
  const IntrinsicLibrary& library;
  const Tuple args;

 private:
  static absl::StatusOr<std::string> BlockOf(const Value& value) {
    return value.As<std::string>() ? absl::StatusOr<std::string>(*value.As<std::string>())
                                   : script::Mismatch(value, "a block");
  }

  static absl::StatusOr<Var> LoopOf(const Value& value) {
    const Var loop = value.As<Expr>() ? Var::From(*value.As<Expr>()) : Var();
    return loop ? absl::StatusOr<Var>(loop) : script::Mismatch(value, "a loop");
  }

  template <class T, class Convert>
  absl::StatusOr<std::vector<T>> Each(int i, Convert convert) const {
    return TryMap(script::ToItems(args[i]), convert);
  }

  Span span_;
};

Result GetBlock(const Step& s) {
  const std::string name = TENON_TRY(s.Text(0));
  if (name == "root" || PathToBlock(s.sch.func(), name).ok()) return s.Give(name);
  std::vector<std::string> names;
  ForEach<Block>(s.sch.func().body, [&](const Block& block) { names.push_back(block.name); });
  return s.Error(absl::StrCat("there is no block named '", name, "'"),
                 absl::StrCat("choose from: ", absl::StrJoin(names, ", ")));
}

Result GetLoop(const Step& s) {
  const std::string name = TENON_TRY(s.Text(0));
  const std::vector<Var> loops = LoopsNamed(s.sch.func(), name);
  const int64_t index = TENON_TRY(s.Int(1, loops.size() == 1 ? 0 : -1));
  if (index >= 0 && index < loops.size()) return s.Give(loops[index]);
  return s.Error(absl::StrCat("there are ", loops.size(), " loops named '", name, "'"),
                 loops.empty() ? "" : "say which, counting from 0");
}

Result GetOutputBlocks(const Step& s) {
  std::vector<std::string> blocks = TENON_TRY(s.sch.ChildrenOf(TENON_TRY(s.Place(0))));
  std::erase_if(blocks, [&](const std::string& name) {
    const Effects effects = EffectsOf(PathToBlock(s.sch.func(), name)->back());
    return absl::c_none_of(s.sch.func().params, [&](const Param& param) {
      return param.buffer && effects.writes.contains(param.buffer->data);
    });
  });
  return s.Give(blocks);
}

Result Split(const Step& s) {
  const std::string tail =
      s.args[4].is_none() ? s.Flag(3) ? "refuse" : "guard" : TENON_TRY(s.Text(4));
  if (tail != "guard" && tail != "shorten" && tail != "refuse")
    return script::Mismatch(s.args[4], "\"guard\", \"shorten\" or \"refuse\"");
  return s.Give(s.sch.Split(TENON_TRY(s.Loop(0)), TENON_TRY(s.FactorList(1)),
                            tail == "guard"     ? Tail::kGuard
                            : tail == "shorten" ? Tail::kShorten
                                                : Tail::kRefuse));
}

Result Bind(const Step& s) {
  const std::optional<ThreadAxis> axis = ThreadAxis::FromName(TENON_TRY(s.Text(1)));
  if (!axis)
    return script::Mismatch(s.args[1], "blockIdx, threadIdx or vthread, with .x, .y or .z");
  return s.Give(s.sch.Bind(TENON_TRY(s.Loop(0)), *axis));
}

Result CacheReadPacked(const Step& s) {
  const std::optional<DataType> dtype =
      s.args[4].is_none() ? std::nullopt : DataType::FromName(TENON_TRY(s.Text(4)));
  if (!dtype && !s.args[4].is_none()) return script::Mismatch(s.args[4], "the name of a type");
  const std::string block = TENON_TRY(s.Block(0));
  const Buffer buffer = TENON_TRY(s.BufferAt(1, Direction::kRead));
  const Var at = s.args[2].is_none() ? Var() : TENON_TRY(s.Loop(2));
  return s.Give(s.sch.CacheReadPacked(block, buffer, at, TENON_TRY(s.Loops(3)), dtype));
}

template <bool kIsReverse>
Result ComputeAt(const Step& s) {
  const std::string block = TENON_TRY(s.Block(0));
  if (const auto* mark = s.args[1].As<std::string>()) {
    if (*mark == kAtRoot) return s.Give(absl::OkStatus());
    if (*mark == kInlined)
      return s.Give(kIsReverse ? s.sch.ReverseComputeInline(block) : s.sch.ComputeInline(block));
  }
  const Var loop = TENON_TRY(s.Loop(1));
  return s.Give(kIsReverse ? s.sch.ReverseComputeAt(block, loop, s.Flag(2))
                           : s.sch.ComputeAt(block, loop, s.Flag(2)));
}

// The lambda at that position, with int64 results.
absl::StatusOr<Formula> IndexMapOf(const Step& s, int i) {
  if (s.args[i].As<Formula>() == nullptr) return script::Mismatch(s.args[i], "a lambda");
  Formula map = *s.args[i].As<Formula>();
  for (Expr& index : map.results) index = CastTo(kInt64, index);
  return map;
}

Result TransformLayout(const Step& s) {
  const Formula map = TENON_TRY(IndexMapOf(s, 2));
  return s.Give(s.sch.TransformLayout(TENON_TRY(s.Block(0)),
                                      TENON_TRY(s.BufferAt(1, Direction::kWrite)), map.parameters,
                                      map.results));
}

Result TransformBlockLayout(const Step& s) {
  const Formula map = TENON_TRY(IndexMapOf(s, 1));
  return s.Give(s.sch.TransformBlockLayout(TENON_TRY(s.Block(0)), map.parameters, map.results));
}

template <Direction kDirection>
Result ReindexCache(const Step& s) {
  const Formula map = TENON_TRY(IndexMapOf(s, 3));
  return s.Give(CacheReindexed(s.sch, TENON_TRY(s.Block(0)), TENON_TRY(s.BufferAt(1, kDirection)),
                               TENON_TRY(s.Text(2)), map.parameters, map.results));
}

template <Direction kDirection>
Result CacheAtLoop(const Step& s) {
  return s.Give(CacheAt(s.sch, TENON_TRY(s.Block(1)),
                        TENON_TRY(s.BufferAt(2, kDirection, /*block=*/1)), kDirection,
                        TENON_TRY(s.Text(3)), TENON_TRY(s.Loop(0))));
}

Result FuseEpilogue(const Step& s) {
  return s.Give(FuseReductionEpilogue(s.sch, TENON_TRY(s.Block(0)), TENON_TRY(s.Block(1))));
}

Result Tensorize(const Step& s) {
  const Schedule::Place place = TENON_TRY(s.Place(0));
  // A trace passes the description and the implementation, in place of a registered name.
  if (s.args[2].As<std::string>())
    return s.Give(s.sch.Tensorize(place, TENON_TRY(s.library.Pair(s.args[1], s.args[2]))));
  const auto found = s.library.intrinsics.find(TENON_TRY(s.Text(1)));
  if (found != s.library.intrinsics.end()) return s.Give(s.sch.Tensorize(place, found->second));
  return s.Error(absl::StrCat("there is no intrinsic named '", *s.Text(1), "'"),
                 "define its two functions above, then TensorIntrin.register(name, description, "
                 "implementation)");
}

bool IsConstant(const Value& value) {
  const auto* dict = value.As<script::Dict>();
  const Tuple* items = dict != nullptr ? &dict->values : value.As<Tuple>();
  return items != nullptr   ? absl::c_all_of(*items, IsConstant)
         : value.As<Expr>() ? value.As<Expr>()->As<Constant>() != nullptr
                            : true;
}

Result Annotate(const Step& s) {
  const std::string key = TENON_TRY(s.Text(1));
  if (key == "double_buffer_scope" && s.Block(0).ok())
    return s.Give(s.sch.DoubleBuffer(*s.Block(0), TENON_TRY(s.BufferAt(2, Direction::kWrite))));
  if (!IsConstant(s.args[2])) return script::Mismatch(s.args[2], "a constant");
  return s.Give(
      s.sch.Annotate(TENON_TRY(s.Place(0)), key, TENON_TRY(script::ToAttrValue(s.args[2]))));
}

absl::Status NeedsDecision(const Step& s) {
  return s.args.back().is_none()
             ? s.Error("Tenon replays what was sampled, and does not sample", "add decision=...")
             : absl::OkStatus();
}

Result SampleTile(const Step& s) {
  TENON_TRY(NeedsDecision(s));
  const std::vector<int64_t> sizes = TENON_TRY(s.Ints(s.args.size() - 1));
  if (sizes.size() != TENON_TRY(s.Int(1)))
    return script::Mismatch(s.args.back(), absl::StrCat(*s.Int(1), " sizes"));
  return s.Give(sizes);
}

Result SampleCategorical(const Step& s) {
  TENON_TRY(NeedsDecision(s));
  const Tuple candidates = script::ToItems(s.args[0]);
  const int64_t index = TENON_TRY(s.Int(2));
  return index >= 0 && index < candidates.size()
             ? Result(candidates[index])
             : script::Mismatch(s.args[2], "the index of a candidate");
}

// The decision is an index into the loops of the block's first consumer.
Result SampleComputeLocation(const Step& s) {
  TENON_TRY(NeedsDecision(s));
  const int64_t index = TENON_TRY(s.Int(1));
  if (index == -1 || index == -2) return s.Give(std::string(index == -1 ? kAtRoot : kInlined));
  const std::vector<std::string> consumers = TENON_TRY(s.sch.ConsumersOf(TENON_TRY(s.Block(0))));
  const std::vector<Var> loops =
      consumers.empty() ? std::vector<Var>() : TENON_TRY(s.sch.LoopsOf(consumers[0]));
  return index >= 0 && index < loops.size()
             ? s.Give(loops[index])
             : script::Mismatch(s.args[1], "-2, -1 or the index of a consumer's loop");
}

Result Nothing(const Step& s) { return s.Give(absl::OkStatus()); }

struct StepInfo {
  std::string_view name;
  // Named as TVM names them. The optional ones follow a "|", and "*loops" takes every positional
  // argument.
  std::string_view parameters;
  Result (*run)(const Step&);
};

constexpr Direction kRead = Direction::kRead;
constexpr Direction kWrite = Direction::kWrite;

#define TENON_STEP(...) [](const Step& s) -> Result { return s.Give(s.sch.__VA_ARGS__); }
#define TENON_ARG(...) TENON_TRY(s.__VA_ARGS__)

constexpr StepInfo kSteps[] = {
    {"get_block", "name | func_name", GetBlock},
    {"get_sblock", "name | func_name", GetBlock},
    {"get_loop", "name | index", GetLoop},
    {"get_loops", "block", TENON_STEP(LoopsOf(TENON_ARG(Block(0))))},
    {"get_child_blocks", "block_or_loop", TENON_STEP(ChildrenOf(TENON_ARG(Place(0))))},
    {"get_producers", "block", TENON_STEP(ProducersOf(TENON_ARG(Block(0))))},
    {"get_consumers", "block", TENON_STEP(ConsumersOf(TENON_ARG(Block(0))))},
    {"get_output_blocks", "scope_block", GetOutputBlocks},

    {"split", "loop factors | preserve_unit_iters disable_predication tail", Split},
    {"fuse", "*loops | preserve_unit_iters", TENON_STEP(Fuse(TENON_ARG(Loops(0))))},
    {"reorder", "*loops", TENON_STEP(Reorder(TENON_ARG(Loops(0))))},
    {"merge", "*loops", TENON_STEP(Merge(TENON_ARG(Loops(0))))},
    {"add_unit_loop", "block_or_loop", TENON_STEP(AddUnitLoop(TENON_ARG(Place(0))))},
    {"loop_partition", "loop factors | preserve_unit_iters",
     TENON_STEP(Partition(TENON_ARG(Loop(0)), TENON_ARG(FactorList(1))))},
    {"extend", "loop", TENON_STEP(Extend(TENON_ARG(Loop(0))))},
    {"distribute", "loop", TENON_STEP(Distribute(TENON_ARG(Loop(0))))},
    {"parallel", "loop", TENON_STEP(Parallel(TENON_ARG(Loop(0))))},
    {"vectorize", "loop", TENON_STEP(Vectorize(TENON_ARG(Loop(0))))},
    {"unroll", "loop", TENON_STEP(Unroll(TENON_ARG(Loop(0))))},
    {"serialize", "loop", TENON_STEP(Serialize(TENON_ARG(Loop(0))))},
    {"bind", "loop thread_axis", Bind},
    {"offload_rest", "", TENON_STEP(OffloadRest())},

    {"cache_read", "block read_buffer_index storage_scope | consumer_blocks",
     TENON_STEP(CacheRead(TENON_ARG(Block(0)), TENON_ARG(BufferAt(1, kRead)), TENON_ARG(Text(2)),
                          TENON_ARG(Blocks(3))))},
    {"cache_write", "block write_buffer_index storage_scope | consumer_blocks",
     TENON_STEP(
         CacheWrite(TENON_ARG(Block(0)), TENON_ARG(BufferAt(1, kWrite)), TENON_ARG(Text(2))))},
    {"cache_inplace", "block read_buffer_index storage_scope",
     TENON_STEP(
         CacheInPlace(TENON_ARG(Block(0)), TENON_ARG(BufferAt(1, kRead)), TENON_ARG(Text(2))))},
    {"read_at", "loop block read_buffer_index storage_scope", CacheAtLoop<kRead>},
    {"write_at", "loop block write_buffer_index storage_scope", CacheAtLoop<kWrite>},
    {"reindex_cache_read", "block read_buffer_index storage_scope index_map", ReindexCache<kRead>},
    {"reindex_cache_write", "block write_buffer_index storage_scope index_map",
     ReindexCache<kWrite>},
    {"reindex", "block buffer",
     TENON_STEP(Reindex(TENON_ARG(Block(0)), TENON_ARG(BufferAt(1, kRead))))},
    {"cache_read_packed", "block buffer | at layout dtype", CacheReadPacked},
    {"cache_write_packed", "block at | pad",
     TENON_STEP(CacheWritePacked(TENON_ARG(Block(0)), TENON_ARG(Loop(1)), s.Flag(2)))},

    {"compute_at", "block loop | preserve_unit_loops index", ComputeAt<false>},
    {"reverse_compute_at", "block loop | preserve_unit_loops index", ComputeAt<true>},
    {"compute_inline", "block", TENON_STEP(ComputeInline(TENON_ARG(Block(0))))},
    {"reverse_compute_inline", "block", TENON_STEP(ReverseComputeInline(TENON_ARG(Block(0))))},

    {"decompose_reduction", "block loop",
     TENON_STEP(DecomposeReduction(TENON_ARG(Block(0)), TENON_ARG(Loop(1))))},
    {"rfactor", "loop factor_axis", TENON_STEP(RFactor(TENON_ARG(Loop(0)), TENON_ARG(Int(1))))},
    {"split_accumulator", "block loop",
     TENON_STEP(SplitAccumulator(TENON_ARG(Block(0)), TENON_ARG(Loop(1))))},
    {"shift_factor", "block buffer amount",
     TENON_STEP(
         ShiftFactor(TENON_ARG(Block(0)), TENON_ARG(BufferAt(1, kRead)), TENON_ARG(Int(2))))},
    {"online_softmax", "block tile",
     TENON_STEP(OnlineSoftmax(TENON_ARG(Block(0)), TENON_ARG(Int(1))))},
    {"pad_einsum", "block padding", TENON_STEP(PadEinsum(TENON_ARG(Block(0)), TENON_ARG(Ints(1))))},

    {"transform_layout", "block buffer index_map | pad_value assume_injective_transform",
     TransformLayout},
    {"set_scope", "block buffer_index storage_scope",
     TENON_STEP(SetScope(TENON_ARG(Block(0)), TENON_ARG(BufferAt(1, kWrite)), TENON_ARG(Text(2))))},
    {"storage_align", "block buffer_index axis factor offset",
     TENON_STEP(StorageAlign(TENON_ARG(Block(0)), TENON_ARG(BufferAt(1, kWrite)), TENON_ARG(Int(2)),
                             TENON_ARG(Int(3)), TENON_ARG(Int(4))))},
    {"rolling_buffer", "block | write_buffer_index",
     TENON_STEP(RollingBuffer(TENON_ARG(Block(0)), TENON_ARG(BufferAt(1, kWrite))))},
    {"double_buffer", "block | write_buffer_index",
     TENON_STEP(DoubleBuffer(TENON_ARG(Block(0)), TENON_ARG(BufferAt(1, kWrite))))},
    {"prefetch", "block buffer loop | distance",
     TENON_STEP(Prefetch(TENON_ARG(Block(0)), TENON_ARG(BufferAt(1, kRead)), TENON_ARG(Loop(2)),
                         TENON_ARG(Int(3, 1))))},
    {"privatize", "buffer loop",
     TENON_STEP(Privatize(TENON_ARG(BufferAt(0, kWrite)), TENON_ARG(Loop(1))))},

    {"reorder_block_iter_var", "block new_order",
     TENON_STEP(ReorderAxes(TENON_ARG(Block(0)), TENON_ARG(Ints(1))))},
    {"transform_block_layout", "block index_map", TransformBlockLayout},
    {"decompose_padding", "block loop",
     TENON_STEP(DecomposePadding(TENON_ARG(Block(0)), TENON_ARG(Loop(1))))},
    {"fuse_reduction_epilogue", "reduction_block epilogue_block", FuseEpilogue},
    {"rebind", "block", TENON_STEP(Rebind(TENON_ARG(Block(0))))},
    {"blockize", "target | preserve_unit_iters", TENON_STEP(Blockize(TENON_ARG(Loop(0))))},
    {"tensorize", "block_or_loop tensor_intrin | preserve_unit_iters", Tensorize},
    {"annotate", "block_or_loop ann_key ann_val", Annotate},
    {"unannotate", "block_or_loop ann_key",
     TENON_STEP(Annotate(TENON_ARG(Place(0)), TENON_ARG(Text(1)), {}))},

    {"sample_perfect_tile", "loop n | max_innermost_factor decision", SampleTile},
    {"sample_partitioned_tile", "loop n | partition_pos innerpart_factor decision", SampleTile},
    {"sample_categorical", "candidates probs | decision", SampleCategorical},
    {"sample_compute_location", "block | decision", SampleComputeLocation},
    {"enter_postproc", "", Nothing},
    {"work_on", "func_name", Nothing},
};

#undef TENON_STEP
#undef TENON_ARG

// The other methods of TVM's schedules, and what to do in their place.
constexpr std::pair<std::string_view, std::string_view> kAdvice[] = {
    {"cache_index", "leave it out, since common index arithmetic is shared anyway, or use rebind"},
    {"unsafe_set_dtype", "change the type in the script, or use cache_read_packed with a dtype"},
    {"unsafe_hide_buffer_access annotate_buffer_access",
     "leave it out, since steps go by a block's real accesses"},
    {"can_decompose_padding", "use decompose_padding, which says why if it cannot"},
    {"seed fork_seed", "leave it out, and give each sample its decision"},
    {"show copy get get_sref remove_rv", "leave it out; `tenon lower` shows the function"},
};

}  // namespace

absl::StatusOr<TensorIntrinsic> IntrinsicLibrary::Pair(const script::Value& description,
                                                       const script::Value& implementation) const {
  const auto find = [&](const Value& name) -> absl::StatusOr<PrimFunc> {
    const auto found = functions.find(name.As<std::string>() ? *name.As<std::string>() : "");
    return found != functions.end() ? absl::StatusOr<PrimFunc>(found->second)
                                    : script::Mismatch(name, "a @T.prim_func of this file");
  };
  return TensorIntrinsic{TENON_TRY(find(description)), TENON_TRY(find(implementation))};
}

absl::StatusOr<script::Value> CallStep(const script::Arguments& call,
                                       const IntrinsicLibrary& library, Schedule& schedule) {
  const std::string name = call.callee.substr(call.callee.find('.') + 1);
  const StepInfo* step =
      absl::c_find_if(kSteps, [&](const StepInfo& info) { return info.name == name; });
  if (step == std::end(kSteps)) {
    for (const auto& [names, advice] : kAdvice) {
      if (absl::c_linear_search(std::vector<std::string_view>(absl::StrSplit(names, ' ')), name))
        return ErrorAt(call.span, absl::StrCat("Tenon does not have TVM's '", name, "'"), advice);
    }
    const auto print = [](std::string* out, const StepInfo& info) { out->append(info.name); };
    return ErrorAt(call.span, absl::StrCat("there is no step '", name, "'"),
                   absl::StrCat("choose from: ", absl::StrJoin(kSteps, ", ", print)));
  }
  std::vector<std::string_view> parameters =
      absl::StrSplit(step->parameters, ' ', absl::SkipEmpty());
  const size_t required = absl::c_find(parameters, "|") - parameters.begin();
  std::erase(parameters, "|");
  script::Arguments given = call;
  if (step->parameters.starts_with('*')) given.positional = {{call.positional, call.span}};
  // TVM's releases call the one argument of these steps by several names.
  for (auto& [keyword, value] : given.keywords) {
    if (!parameters.empty() && (parameters[0] == "block_or_loop" || parameters[0] == "target") &&
        (keyword == "block" || keyword == "loop"))
      keyword = parameters[0];
  }
  return step->run(Step(schedule, library, TENON_TRY(given.Bind(parameters, required)), call.span));
}

}  // namespace tenon
