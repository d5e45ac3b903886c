#include "tenon/transforms/program/dataflow.h"

#include <cstddef>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/memory/clear_temporaries.h"
#include "tenon/transforms/program/outline.h"

namespace tenon {
namespace {

// Whether the indices are distinct loops that run over the whole of their dimensions.
bool CoversAll(const Access& write, bool is_init) {
  std::vector<Varying> rest = write.loops;
  for (size_t d = 0; d < write.indices.size(); ++d) {
    const Expr& extent = write.buffer->shape[d];
    const auto loop =
        absl::c_find_if(rest, [&](const Varying& each) { return each.var == write.indices[d]; });
    if (loop == rest.end() && IsInt(write.indices[d], 0) && IsInt(extent, 1)) continue;
    if (loop == rest.end() || !loop->range.min || !IsInt(loop->range.min, 0) ||
        !StructurallyEqual(loop->range.extent, extent))
      return false;
    rest.erase(loop);
  }
  // A T.init runs even if its reduction is empty.
  return write.conditions.empty() && write.conditions_are_complete &&
         absl::c_all_of(rest, [&](const Varying& loop) {
           return loop.range.min && (is_init || AsInt(loop.range.extent) > 0);
         });
}

bool IsOverwritten(const Buffer& buffer, const Stmt& stmt, const std::vector<Access>& accesses) {
  const auto is_its = [&](const Access& access) { return access.data == buffer->data; };
  const auto first = absl::c_find_if(accesses, is_its);
  if (first == accesses.end() || !first->is_write || first->buffer != buffer) return false;
  const auto is_in_init = [&](const Block& block) {
    return block.init && absl::c_linear_search(StatementsOf(block.init), first->statement);
  };
  return CoversAll(*first, Contains<Block>(stmt, is_in_init)) &&
         absl::c_all_of(accesses, [&](const Access& access) {
           return !is_its(access) ||
                  (access.buffer == buffer && StructurallyEqual(access.indices, first->indices));
         });
}

// The loops among the indices that run more than once. Null if an index is any other formula.
std::optional<std::vector<Expr>> PlainLoopsOf(const Access& access) {
  std::vector<Expr> loops;
  for (size_t d = 0; d < access.indices.size(); ++d) {
    if (IsInt(access.buffer->shape[d], 1)) continue;
    if (!Var::From(access.indices[d])) return std::nullopt;
    loops.push_back(access.indices[d]);
  }
  return loops;
}

void Classify(const std::vector<Access>& accesses, Statement& statement) {
  for (const Access& write : accesses) {
    statement.checks_data |= !ArePure(write.indices) || write.loops.size() > write.depth;
    if (!write.is_write || !write.buffer) continue;
    const std::optional<std::vector<Expr>> results = PlainLoopsOf(write);
    for (const Access& read : accesses) {
      if (results && read.buffer && !read.is_write && PlainLoopsOf(read) == results)
        statement.mapped.push_back(read.buffer);
    }
    // A buffer counts twice if two reads go along different loops, as in a Gram matrix.
    absl::flat_hash_set<std::pair<Var, std::vector<bool>>> factors;
    for (const Varying& loop : write.loops) {
      if (!loop.range.min || Mentions(write.indices, loop.var)) continue;
      statement.is_reduction = true;
      for (const Access& read : accesses) {
        if (read.is_write || !Mentions(read.indices, loop.var)) continue;
        const auto is_index = [&](const Varying& each) {
          return IsInt(each.range.extent, 1) || absl::c_linear_search(read.indices, each.var);
        };
        if (read.buffer && absl::c_all_of(write.loops, is_index))
          statement.summed.push_back(read.buffer);
        factors.emplace(read.data, Map(write.loops, [&](const Varying& each) {
                          return Mentions(read.indices, each.var);
                        }));
      }
    }
    statement.is_product |= factors.size() > 1;
  }
}

class Builder {
 public:
  explicit Builder(const PrimFunc& func)
      : outline_(func), flow_{func, outline_.checks}, analyzer_(flow_.NewAnalyzer()) {
    for (const Param& param : func.params) {
      if (param.buffer) flow_.buffers[param.buffer->data] = param.buffer;
    }
  }

  absl::StatusOr<Dataflow> Build(bool may_cut) {
    may_cut &= outline_.CanBeCut();
    const std::vector<Var>& marked = flow_.func.directives.constants;
    const absl::flat_hash_set<Var> weights(marked.begin(), marked.end());
    for (const Buffer& buffer : outline_.temporaries) {
      TENON_TRY(CheckLength(buffer));
      if (buffer->table && weights.contains(buffer->data)) {
        flow_.constants[Renew(buffer, [](BufferNode& copy) { copy.table = Table(); })] =
            buffer->table;
      } else {
        flow_.temporaries.insert(may_cut ? WithoutNegativeExtents(buffer)
                                         : flow_.buffers[buffer->data] = buffer);
      }
    }
    for (const Stmt& stmt : may_cut ? outline_.statements : std::vector{Seq(outline_.statements)})
      Add(stmt, may_cut);
    if (may_cut) TENON_TRY(ClearUnwritten());
    return std::move(flow_);
  }

 private:
  // Has the statements from here on use a changed copy of `original`.
  Buffer Renew(const Buffer& original, absl::FunctionRef<void(BufferNode&)> change) {
    const auto earlier = current_.find(original->data);
    Buffer renewed = Edit(earlier != current_.end() ? earlier->second.second : original, change);
    current_[original->data] = {original, renewed};
    return flow_.buffers[renewed->data] = renewed;
  }

  // A kernel takes for granted that its arguments have no negative extent, which a temporary may
  // have.
  Buffer WithoutNegativeExtents(const Buffer& buffer) {
    const auto is_safe = [&](const Expr& extent) {
      return AsInt(extent) >= 0 || analyzer_.Proves(Le(Index(0), extent));
    };
    if (absl::c_all_of(buffer->shape, is_safe)) return flow_.buffers[buffer->data] = buffer;
    return Renew(buffer, [&](BufferNode& copy) {
      for (Expr& extent : copy.shape) extent = is_safe(extent) ? extent : Max(extent, Index(0));
    });
  }

  Statement DescribeCurrent(const Stmt& stmt) const {
    VarMap pointers;
    BufferMap buffers;
    for (const Var& data : VarsUsedBy(stmt)) {
      const auto found = current_.find(data);
      if (found == current_.end()) continue;
      const auto& [original, renewed] = found->second;
      buffers[original] = renewed;
      if (renewed->data != data) pointers[data] = renewed->data;
    }
    return flow_.Describe(buffers.empty() ? stmt : Substitute(stmt, pointers, buffers));
  }

  void Add(const Stmt& stmt, bool may_rename) {
    Statement statement = DescribeCurrent(stmt);
    bool has_renamed = false;
    for (const Buffer& buffer : statement.overwrites) {
      if (!may_rename || !flow_.temporaries.contains(buffer) || !used_.contains(buffer)) continue;
      const Buffer original =
          originals_
              .try_emplace(buffer,
                           current_.contains(buffer->data) ? current_[buffer->data].first : buffer)
              .first->second;
      const Buffer next = Renew(original, [](BufferNode& copy) { copy.data = Var(); });
      originals_[next] = original;
      flow_.temporaries.insert(next);
      has_renamed = true;
    }
    if (has_renamed) statement = DescribeCurrent(stmt);
    for (const Buffer& buffer : statement.buffers) {
      if (used_.insert(buffer).second && flow_.temporaries.contains(buffer) && !buffer->table &&
          !absl::c_linear_search(statement.overwrites, buffer))
        partly_written_.push_back(buffer);
    }
    flow_.statements.push_back(std::move(statement));
  }

  // No kernel can tell what another has left unwritten. So the proof runs here, on the few
  // temporaries that are not plainly written whole, and on just the statements that use them.
  absl::Status ClearUnwritten() {
    if (partly_written_.empty()) return absl::OkStatus();
    const absl::flat_hash_set<Buffer> suspects(partly_written_.begin(), partly_written_.end());
    PrimFunc part = flow_.func;
    absl::flat_hash_set<Buffer> defined = suspects;
    for (const Param& param : part.params) defined.insert(param.buffer);
    std::vector<Stmt> users;
    for (const Statement& statement : flow_.statements) {
      if (absl::c_none_of(statement.buffers,
                          [&](const Buffer& each) { return suspects.contains(each); }))
        continue;
      users.push_back(statement.stmt);
      for (const Buffer& buffer : statement.buffers) {
        if (defined.insert(buffer).second)
          part.params.push_back({Var(buffer->name, kHandle), buffer});
      }
    }
    part =
        TENON_TRY(CheckTemporaries(part.WithBody(BodyWith(flow_.checks, partly_written_, users))));

    absl::flat_hash_set<Var> to_clear;
    for (const Buffer& buffer : BuffersOf(part)) {
      if (buffer->needs_clearing) to_clear.insert(buffer->data);
    }
    for (Statement& statement : std::exchange(flow_.statements, {})) {
      for (const Buffer& buffer : statement.buffers) {
        if (to_clear.erase(buffer->data) == 0) continue;
        const auto zero = [&](const auto& /*indices*/) { return IntConstant(buffer->dtype, 0); };
        flow_.statements.push_back(
            flow_.Describe(LoopsOver(buffer, WholeRegion(buffer).ranges, zero, buffer->span)));
      }
      flow_.statements.push_back(std::move(statement));
    }
    return absl::OkStatus();
  }

  Outline outline_;
  Dataflow flow_;
  Analyzer analyzer_;
  // By the data variable of a buffer as it is written: that buffer, and what now stands for it.
  absl::flat_hash_map<Var, std::pair<Buffer, Buffer>> current_;
  BufferMap originals_;
  absl::flat_hash_set<Buffer> used_;
  std::vector<Buffer> partly_written_;
};

}  // namespace

absl::StatusOr<Dataflow> Dataflow::Of(const PrimFunc& func, bool may_cut) {
  return Builder(func).Build(may_cut);
}

Statement Dataflow::Describe(const Stmt& stmt) const {
  Statement statement{stmt};
  const absl::flat_hash_set<Var> written = EffectsOf(stmt).writes;
  statement.calls_c = written.contains(OutsideWorld());
  statement.checks_data = Contains<Assert>(stmt);
  const std::vector<Access> accesses =
      stmt.As<Sequence>() ? std::vector<Access>() : FindAccesses(stmt);
  for (const Var& data : VarsUsedBy(stmt)) {
    if (!buffers.contains(data)) continue;
    const Buffer& buffer = statement.buffers.emplace_back(buffers.at(data));
    if (written.contains(data)) statement.writes.push_back(buffer);
    if (written.contains(data) && IsOverwritten(buffer, stmt, accesses))
      statement.overwrites.push_back(buffer);
  }
  Classify(accesses, statement);
  return statement;
}

Analyzer Dataflow::NewAnalyzer() const {
  Analyzer analyzer(func);
  for (const Stmt& check : checks) analyzer.Pass(check);
  return analyzer;
}

Stmt LoopsOver(const Buffer& buffer, const std::vector<Range>& part,
               absl::FunctionRef<Expr(const std::vector<Expr>&)> value, const Span& span) {
  std::vector<Var> loops;
  std::vector<Expr> indices;
  indices.reserve(part.size());
  for (const Range& range : part)
    indices.push_back(range.min + loops.emplace_back(absl::StrCat("i", loops.size()), kInt64));
  Stmt nest = StoreTo(buffer, indices, value(indices), span);
  for (size_t d = part.size(); d-- > 0;)
    nest = Stmt(For{loops[d], Index(0), part[d].extent, nest}, span);
  return nest;
}

}  // namespace tenon
