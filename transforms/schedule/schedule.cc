

#include "tenon/transforms/schedule/schedule.h"

#include <optional>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/ir/try.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/infer_blocks.h"
#include "tenon/transforms/lower_match_buffers.h"
#include "tenon/transforms/schedule/cache_primitives.h"
#include "tenon/transforms/schedule/compute_at.h"
#include "tenon/transforms/schedule/distribute.h"
#include "tenon/transforms/schedule/loop_tree.h"
#include "tenon/transforms/schedule/pack_primitives.h"
#include "tenon/transforms/schedule/reduction_primitives.h"
#include "tenon/transforms/schedule/thread_primitives.h"

namespace tenon {

Schedule::Schedule(const PrimFunc& func, bool strict_fp)
    : func_(InferBlocks(LowerMatchBuffers(func))), strict_fp_(strict_fp) {}

absl::StatusOr<std::vector<Var>> Schedule::LoopsOf(const BlockName& block) const {
  const Path path = TENON_TRY(PathToBlock(func_, block));
  std::vector<Var> vars;
  for (const For* loop : LoopsOn(path)) vars.push_back(loop->var);
  return vars;
}

absl::StatusOr<std::pair<Var, Var>> Schedule::Split(const Var& loop, int64_t factor, Tail tail) {
  WithLoops step = TENON_TRY(SplitLoop(func_, loop, factor, tail));
  const std::string_view policy = tail == Tail::kGuard     ? ""
                                  : tail == Tail::kShorten ? ", tail=\"shorten\""
                                                           : ", tail=\"refuse\"";
  const std::vector<Var> loops =
      Commit(std::move(step),
             absl::StrCat("split(", Ref(loop), ", factors=[None, ", factor, "]", policy, ")"));
  return std::pair(loops[0], loops[1]);
}

absl::StatusOr<Var> Schedule::Fuse(const std::vector<Var>& loops) {
  WithLoops step = TENON_TRY(FuseLoops(func_, loops));
  return Commit(std::move(step), absl::StrCat("fuse(", Refs(loops), ")")).front();
}

absl::Status Schedule::Reorder(const std::vector<Var>& order) {
  PrimFunc func = TENON_TRY(ReorderLoops(func_, order, strict_fp_));
  if (func.body != func_.body) Commit(std::move(func), absl::StrCat("reorder(", Refs(order), ")"));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Var>> Schedule::Distribute(const Var& loop) {
  WithLoops step = TENON_TRY(DistributeLoop(func_, loop));
  return Commit(std::move(step), absl::StrCat("distribute(", Ref(loop), ")"));
}

absl::Status Schedule::Privatize(const Buffer& buffer, const Var& loop) {
  PrimFunc func = TENON_TRY(PrivatizeBuffer(func_, buffer, loop));
  Commit(std::move(func), absl::StrCat("privatize(\"", buffer->name, "\", ", Ref(loop), ")"));
  return absl::OkStatus();
}

absl::Status Schedule::Bind(const Var& loop, ThreadAxis axis) {
  PrimFunc func = TENON_TRY(BindLoop(func_, loop, axis, strict_fp_));
  Commit(std::move(func), absl::StrCat("bind(", Ref(loop), ", \"", axis.name(), "\")"));
  return absl::OkStatus();
}

absl::Status Schedule::MakeGlobal(const Buffer& buffer) {
  Commit(TENON_TRY(MakeBufferGlobal(func_, buffer)), absl::StrCat("make_global(\"", buffer->name, "\")"));
  return absl::OkStatus();
}

absl::Status Schedule::SetKind(const Var& loop, LoopKind kind, std::string_view step) {
  PrimFunc func = TENON_TRY(SetLoopKind(func_, loop, kind, strict_fp_));
  Commit(std::move(func), absl::StrCat(step, "(", Ref(loop), ")"));
  return absl::OkStatus();
}

absl::StatusOr<Schedule::BlockName> Schedule::CacheRead(const BlockName& block, int read_index,
                                                        const std::string& scope) {
  WithBlocks step = TENON_TRY(AddReadCache(func_, block, read_index, scope));
  return Commit(std::move(step),
                absl::StrCat("cache_read(", Ref(block), ", ", read_index, ", \"", scope, "\")"))
      .front();
}

absl::StatusOr<Schedule::BlockName> Schedule::CacheWrite(const BlockName& block,
                                                         const std::string& scope) {
  WithBlocks step = TENON_TRY(AddWriteCache(func_, block, scope));
  return Commit(std::move(step), absl::StrCat("cache_write(", Ref(block), ", 0, \"", scope, "\")"))
      .front();
}

absl::StatusOr<Schedule::BlockName> Schedule::CacheReadPacked(const BlockName& block,
                                                              const Buffer& buffer, const Var& at,
                                                              const std::vector<Var>& layout) {
  WithBlocks step = TENON_TRY(PackRead(func_, block, buffer, at, layout));
  std::string call =
      absl::StrCat("cache_read_packed(", Ref(block), ", \"", buffer->name, "\", at=");
  call += Ref(at);
  if (!layout.empty()) absl::StrAppend(&call, ", layout=[", Refs(layout), "]");
  return Commit(std::move(step), call + ")").front();
}

absl::StatusOr<std::vector<Schedule::BlockName>> Schedule::CacheWritePacked(const BlockName& block,
                                                                            const Var& at,
                                                                            bool pad) {
  WithBlocks step = TENON_TRY(PackWrite(func_, block, at, pad));
  const std::string call = absl::StrCat("cache_write_packed(", Ref(block), ", at=");
  return Commit(std::move(step), absl::StrCat(call, Ref(at), pad ? ", pad=True)" : ")"));
}

absl::Status Schedule::ComputeAt(const BlockName& producer, const Var& loop) {
  PrimFunc func = TENON_TRY(MoveProducer(func_, producer, loop));
  const std::string call = absl::StrCat("compute_at(", Ref(producer), ", ");
  Commit(std::move(func), absl::StrCat(call, Ref(loop), ")"));
  return absl::OkStatus();
}

absl::StatusOr<Schedule::BlockName> Schedule::DecomposeReduction(const BlockName& block,
                                                                 const Var& loop) {
  WithBlocks step = TENON_TRY(SeparateInit(func_, block, loop));
  const std::string call = absl::StrCat("decompose_reduction(", Ref(block), ", ");
  return Commit(std::move(step), absl::StrCat(call, Ref(loop), ")")).front();
}

absl::StatusOr<std::vector<Schedule::BlockName>> Schedule::SplitAccumulator(const BlockName& block,
                                                                            const Var& loop) {
  WithBlocks step = TENON_TRY(SeparatePartials(func_, block, loop, strict_fp_));
  const std::string call = absl::StrCat("split_accumulator(", Ref(block), ", ");
  return Commit(std::move(step), absl::StrCat(call, Ref(loop), ")"));
}

std::string Schedule::NewRef(const Var& loop) {
  return loop_refs_[loop] = absl::StrCat("l", refs_made_++);
}
std::string Schedule::NewRef(const BlockName& block) {
  return block_refs_[block] = absl::StrCat("b", refs_made_++);
}

std::string Schedule::Ref(const BlockName& block) {
  if (!block_refs_.contains(block)) {
    absl::StrAppend(&trace_, NewRef(block), " = sch.get_block(\"", absl::CEscape(block), "\")\n");
  }
  return block_refs_.at(block);
}

std::string Schedule::Ref(const Var& loop) {
  if (loop_refs_.contains(loop)) return loop_refs_.at(loop);
  std::optional<BlockName> inside;
  ForEach<Block>(PathToLoop(func_, loop)->back(),
                 [&](const Block& block) { inside = inside.value_or(block.name); });
  if (!inside) return loop.name();
  const std::string block = Ref(*inside);
  const std::vector<Var> loops = *LoopsOf(*inside);
  for (const Var& var : loops) {
    const bool is_wanted = !loop_refs_.contains(var);
    absl::StrAppend(&trace_, is_wanted ? NewRef(var) : "_",
                    loops.size() == 1     ? ","
                    : var == loops.back() ? ""
                                          : ", ");
  }
  absl::StrAppend(&trace_, " = sch.get_loops(", block, ")\n");
  return loop_refs_.at(loop);
}

std::string Schedule::Refs(const std::vector<Var>& loops) {
  return absl::StrJoin(loops, ", ",
                       [&](std::string* out, const Var& loop) { out->append(Ref(loop)); });
}

void Schedule::Commit(PrimFunc func, const std::string& call) {
  absl::StrAppend(&trace_, "sch.", call, "\n");
  func_ = std::move(func);
}

std::vector<Var> Schedule::Commit(WithLoops step, const std::string& call) {
  for (const Var& loop : step.loops)
    absl::StrAppend(&trace_, NewRef(loop), loop == step.loops.back() ? " = " : ", ");
  Commit(std::move(step.func), call);
  return std::move(step.loops);
}

std::vector<Schedule::BlockName> Schedule::Commit(WithBlocks step, const std::string& call) {
  for (const BlockName& block : step.blocks)
    absl::StrAppend(&trace_, NewRef(block), block == step.blocks.back() ? " = " : ", ");
  Commit(std::move(step.func), call);
  return std::move(step.blocks);
}

}  // namespace tenon
