#include "tenon/transforms/memory/clear_temporaries.h"

#include <cstdint>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/verify/unwritten_reads.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/lower/lower_blocks.h"
#include "tenon/transforms/lower/lower_init.h"

namespace tenon {
namespace {

// Every device allows workgroups of this size.
constexpr int64_t kThreads = 128;

Stmt Zero(const Buffer& buffer, const Expr& index) {
  return Stmt(BufferStore{buffer, {index}, IntConstant(buffer->dtype, 0)}, buffer->span);
}

Stmt ClearInOneLoop(const Buffer& buffer, LoopKind kind) {
  const Var i("i", kInt64);
  return Stmt(For{i, Index(0), buffer->shape[0], Zero(buffer, i), kind}, buffer->span);
}

Stmt ClearInOwnKernel(const Buffer& buffer) {
  const Var workgroup("workgroup", kInt64);
  const Var thread("thread", kInt64);
  const Expr i = workgroup * kThreads + thread;
  const Stmt threads = BoundLoop({ThreadLevel::kThread, 0}, thread, Index(kThreads),
                                 Guarded(Lt(i, buffer->shape[0]), Zero(buffer, i)), buffer->span);
  return BoundLoop({ThreadLevel::kWorkgroup, 0}, workgroup, CeilDiv(buffer->shape[0], kThreads),
                   threads, buffer->span);
}

Stmt ClearByAllThreads(const Buffer& buffer, const Launch& launch) {
  Expr thread = Index(0);
  Expr threads = Index(1);
  for (const For* loop : launch.threads) {
    thread = thread * loop->extent + (loop->var - loop->min);
    threads = threads * loop->extent;
  }
  const Var round("round", kInt64);
  const Expr i = round * threads + thread;
  const Stmt rounds(For{round, Index(0), FloorDiv(buffer->shape[0] + threads - 1, threads),
                        Guarded(Lt(i, buffer->shape[0]), Zero(buffer, i))},
                    buffer->span);
  return Seq({rounds, Barrier(buffer->span)});
}

// `launch` is that of the kernel round `stmt`, or null.
Stmt Clear(const Stmt& stmt, bool on_gpu, const Launch* launch) {
  if (launch == nullptr && AxisOf(stmt)) {
    const Launch own = Launch::Of(stmt);
    return Clear(stmt, on_gpu, &own);
  }
  const auto* allocation = stmt.As<Allocate>();
  if (allocation == nullptr || !allocation->buffer->needs_clearing ||
      allocation->buffer->scope == kSubgroupScope)
    return MapChildren(stmt, [&](const Stmt& child) { return Clear(child, on_gpu, launch); });
  const Buffer& buffer = allocation->buffer;
  if (launch == nullptr)
    return Seq(
        {stmt, on_gpu ? ClearInOwnKernel(buffer) : ClearInOneLoop(buffer, LoopKind::kVectorized)});
  return Seq({stmt, IsShared(buffer) ? ClearByAllThreads(buffer, *launch)
                                     : ClearInOneLoop(buffer, LoopKind::kSerial)});
}

}  // namespace

absl::Status CheckLength(const Buffer& buffer) {
  const Expr length = LengthOf(buffer, kFloat64);
  if (length.As<Constant>() && length.As<Constant>()->value.ToDouble() > kMaxSize)
    return ErrorAt(buffer->span, absl::StrCat("'", buffer->name, "' has more than 2^40 elements"));
  return absl::OkStatus();
}

absl::StatusOr<PrimFunc> CheckTemporaries(const PrimFunc& func) {
  const PrimFunc plain = LowerBlocks(TENON_TRY(LowerInit(func)));
  absl::Status sizes;
  ForEach<Allocate>(plain.body,
                    [&](const Allocate& each) { sizes.Update(CheckLength(each.buffer)); });
  TENON_TRY(sizes);
  absl::flat_hash_set<Var> undecided = TENON_TRY(FindUnwrittenReads(plain));
  const auto mark = [&](const Buffer& /*original*/, const Buffer& buffer) {
    if (buffer->is_view || !undecided.contains(buffer->data)) return buffer;
    return Edit(buffer, [](BufferNode& copy) { copy.needs_clearing = true; });
  };
  return undecided.empty() ? func : func.WithBody(RedefineBuffers(func.body, mark));
}

PrimFunc ClearTemporaries(const PrimFunc& func, bool on_gpu) {
  return func.WithBody(Clear(func.body, on_gpu, nullptr));
}

}  // namespace tenon
