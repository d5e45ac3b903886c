#include "tenon/transforms/program/partition.h"

#include <cstddef>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/bounds.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/semantics/matrix_product.h"
#include "tenon/ir/semantics/tables.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/lower/lower_blocks.h"
#include "tenon/transforms/lower/lower_init.h"
#include "tenon/transforms/normalize/lower_match_buffers.h"
#include "tenon/transforms/program/constant_statements.h"
#include "tenon/transforms/program/dataflow.h"
#include "tenon/transforms/program/grouping.h"
#include "tenon/transforms/program/layouts.h"
#include "tenon/transforms/program/merge_dimensions.h"
#include "tenon/transforms/program/outline.h"
#include "tenon/transforms/program/views.h"
#include "tenon/transforms/schedule/privatize_temporaries.h"

namespace tenon {
namespace {

// Up to this many statements are scheduled as one kernel, which leaves the rules the most to fuse.
constexpr size_t kFewStatements = 18;

class KernelMaker {
 public:
  KernelMaker(const Dataflow& flow, const std::vector<std::vector<size_t>>& groups)
      : flow_(flow), program_{flow.func, flow.checks} {
    program_.views = flow.views;
    program_.constants = flow.constants;
    for (const auto& [tensor, view] : flow.views) shared_.insert({tensor, view.base});
    absl::flat_hash_map<Buffer, const std::vector<size_t>*> users;
    for (const std::vector<size_t>& group : groups) {
      for (const size_t n : group) {
        const Statement& statement = flow.statements[n];
        if (statement.is_constant) folded_.insert(statement.writes.begin(), statement.writes.end());
        for (const Buffer& buffer : statement.buffers) {
          // Each kernel has its own copy of a script's table, whose values its rules may look at.
          if (users.try_emplace(buffer, &group).first->second != &group && !buffer->table)
            shared_.insert(buffer);
        }
      }
    }
  }

  void Add(const std::vector<size_t>& group) {
    Program::Kernel kernel{{.span = flow_.func.span}, flow_.statements[group[0]].is_constant};
    PrimFunc& func = kernel.func;
    Program::Call call;
    std::vector<Stmt> statements;
    std::vector<Buffer> own;
    std::vector<bool> are_constant;
    absl::flat_hash_set<Buffer> seen;
    bool checks_data = false;
    for (const size_t n : group) {
      const Statement& statement = flow_.statements[n];
      statements.push_back(statement.stmt);
      checks_data |= statement.checks_data;
      for (const Buffer& buffer : statement.buffers) {
        if (!seen.insert(buffer).second) continue;
        if (statement.Writes(buffer))
          absl::StrAppend(&call.stages, call.stages.empty() ? "" : ", ", buffer->name);
        if (flow_.temporaries.contains(buffer) && !shared_.contains(buffer)) {
          own.push_back(buffer);
          continue;
        }
        func.params.push_back(
            {Var(buffer->name + "_handle", kHandle), call.tensors.emplace_back(buffer)});
        if (are_constant.emplace_back(!kernel.is_constant && IsConstant(buffer)))
          func.directives.constants.push_back(buffer->data);
      }
    }
    if (!kernel.is_constant) {
      absl::c_copy_if(flow_.func.params, std::back_inserter(func.params),
                      [](const Param& param) { return !param.buffer; });
      func.sizes = flow_.func.sizes;
      func.directives.reordered_reduction = flow_.func.directives.reordered_reduction;
      func.directives.offloads_rest = flow_.func.directives.offloads_rest;
      func.directives.is_model = flow_.func.directives.is_model;
    }
    func.body = BodyWith(kernel.is_constant ? std::vector<Stmt>() : flow_.checks, own, statements);
    call.kernel = NumberFor(std::move(kernel), std::move(are_constant), checks_data);
    program_.calls.push_back(std::move(call));
  }

  Program Finish() { return std::move(program_); }

 private:
  // What two kernels must have in common to be one.
  struct Key {
    PrimFunc nameless;
    std::vector<bool> are_constant;
    bool is_constant;
    size_t kernel;
    // A check that fails names its own place, so a kernel that has one serves no other.
    std::optional<bool> may_share;
  };

  static bool HasNoChecksOfData(const PrimFunc& kernel) {
    const Outline outline(kernel);
    const absl::StatusOr<PrimFunc> plain = LowerInit(kernel);
    if (!plain.ok() || Contains<Assert>(Seq(outline.statements))) return false;
    const absl::StatusOr<BoundsChecks> checks = CheckBoundsOfGathers(LowerBlocks(*plain));
    return checks.ok() && checks->in_place.empty();
  }

  bool IsConstant(const Buffer& tensor) const {
    const auto [base, offset] = program_.PlaceOf(tensor);
    return HasFixedLayout(tensor) && AsInt(offset) &&
           (flow_.constants.contains(base) || folded_.contains(base));
  }

  size_t NumberFor(Program::Kernel kernel, std::vector<bool> are_constant, bool checks_data) {
    const size_t number = program_.kernels.size();
    const Stmt body =
        RewriteEach<Block>(kernel.func.body, [](const Block& /*block*/, const Stmt& stmt) {
          return Edit<Block>(stmt, [](Block& copy) { copy.name.clear(); });
        });
    Key key{kernel.func.WithBody(body), std::move(are_constant), kernel.is_constant, number};
    std::vector<Key>& alike = keys_[StructuralHash(key.nameless)];
    const auto same = absl::c_find_if(alike, [&](const Key& other) {
      return other.is_constant == key.is_constant && other.are_constant == key.are_constant &&
             StructurallyEqual(other.nameless, key.nameless);
    });
    if (same == alike.end()) {
      alike.push_back(std::move(key));
    } else {
      if (!same->may_share) same->may_share = !checks_data || HasNoChecksOfData(kernel.func);
      if (*same->may_share) return same->kernel;
    }
    kernel.func.name = absl::StrCat(flow_.func.name, "_", number);
    program_.kernels.push_back(std::move(kernel));
    return number;
  }

  const Dataflow& flow_;
  Program program_;
  absl::flat_hash_set<Buffer> shared_;
  absl::flat_hash_set<Buffer> folded_;
  absl::flat_hash_map<size_t, std::vector<Key>> keys_;
};

}  // namespace

bool NeedsPartition(const PrimFunc& func) {
  if (!func.directives.constants.empty()) return true;
  const Outline outline(func);
  return outline.statements.size() > kFewStatements && outline.CanBeCut();
}

absl::StatusOr<Program> Partition(const PrimFunc& func, const PartitionOptions& options) {
  const PrimFunc plain = PrivatizeTemporaries(
      LowerMatchBuffers(WidenIndexArithmetic(HoistTables(ExpandMatrixProducts(func)))));
  Dataflow flow = TENON_TRY(Dataflow::Of(plain, options.may_cut));
  if (flow.statements.size() > 1) {
    MarkConstantStatements(flow);
    if (options.chooses_layouts) ChooseLayouts(flow, options.packs_weights);
    ReplaceCopiesByViews(flow, options.view_alignment);
  }
  // A program with no kernel would be taken for one that is not cut up.
  if (flow.statements.empty()) flow.statements.push_back({Seq({})});
  const std::vector<std::vector<size_t>> groups = GroupStatements(flow);
  KernelMaker maker(flow, groups);
  for (const std::vector<size_t>& group : groups) maker.Add(group);
  Program program = maker.Finish();
  for (Program::Kernel& kernel : program.kernels) {
    if (options.may_cut) kernel.func = MergeDimensions(kernel.func);
  }
  return program;
}

}  // namespace tenon
