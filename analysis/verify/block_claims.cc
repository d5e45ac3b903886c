#include "tenon/analysis/verify/block_claims.h"

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/example.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/analysis/dependence/probes.h"
#include "tenon/analysis/dependence/witness.h"
#include "tenon/analysis/verify/in_range.h"
#include "tenon/analysis/verify/touches.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"

namespace tenon {
namespace {

// Empty regions and no axes claim nothing: the root block and TVM's external blocks look like that.
bool ClaimsNoRegions(const Block& block) {
  return !block.reads || !block.writes ||
         (block.axes.empty() && block.reads->empty() && block.writes->empty());
}

class ClaimChecker {
 public:
  explicit ClaimChecker(const PrimFunc& func) : func_(func), analyzer_(func) {}

  absl::Status Run() {
    const std::vector<Access> sites = probes_.Locate(WithProbes(func_.body, {}));
    for (size_t i = 0; i < sites.size(); ++i) checks_[i](sites[i]);
    return errors_.status();
  }

 private:
  Stmt Probe(std::vector<Expr> values, const Expr& guard,
             std::function<void(const Access&)> check) {
    for (Expr& value : values) value = CastTo(kInt64, value);
    checks_.push_back(std::move(check));
    return probes_.Make(std::move(values), guard);
  }

  void Report(const Span& span, std::string_view message, std::string_view hint = "") {
    errors_.Add(ErrorAt(span, message, hint));
  }

  // `nest` is the outermost of the loops that hold nothing but `stmt`, or null.
  Stmt WithProbes(const Stmt& stmt, const Stmt& nest) {
    std::vector<Stmt> probed;
    for (const Touch& touch : TouchesOf(stmt)) {
      for (const auto& [block, inner] : blocks_) {
        if (touch.buffer && !inner.contains(touch.data))
          probed.push_back(ProbeRegions(*block, touch));
      }
    }
    const auto* block = stmt.As<Block>();
    const bool has_regions = block != nullptr && !ClaimsNoRegions(*block);
    if (has_regions) {
      const std::vector<Var> inner = VarsDefinedBy(stmt);
      blocks_.push_back({block, {inner.begin(), inner.end()}});
    }
    const Stmt inner_nest = !stmt.As<For>() ? Stmt() : nest ? nest : stmt;
    probed.push_back(
        MapChildren(stmt, [&](const Stmt& child) { return WithProbes(child, inner_nest); }));
    if (has_regions) blocks_.pop_back();
    if (block != nullptr) {
      for (const BlockAxis& axis : block->axes)
        probed.insert(probed.begin(), ProbeDomain(stmt, axis));
      if (nest) CheckSpatialAxes(*block, nest);
    }
    return Seq(probed);
  }

  Stmt ProbeRegions(const Block& block, const Touch& touch) {
    std::vector<const BufferRegion*> regions;
    for (const auto* list : {&*block.reads, &*block.writes}) {
      const bool counts = list == &*block.writes
                              ? touch.is_write || Contains<Block>(block.body) || block.init
                              : !touch.is_write;
      for (const BufferRegion& region : *list) {
        if (counts && region.buffer->data == touch.data) regions.push_back(&region);
      }
    }
    const auto is_trivial = [&](const BufferRegion* region) {
      return region->buffer != touch.buffer ||
             absl::c_equal(region->ranges, touch.indices,
                           [](const Range& range, const Expr& index) {
                             return StructurallyEqual(range.min, index) &&
                                    AsInt(range.extent).value_or(0) > 0;
                           });
    };
    if (absl::c_any_of(regions, is_trivial)) return Stmt();
    std::vector<Expr> values = touch.indices;
    for (const BufferRegion* region : regions) {
      for (const Range& range : region->ranges)
        values.insert(values.end(), {range.min, range.extent});
    }
    return Probe(
        values, touch.guard, [this, &block, touch, count = regions.size()](const Access& site) {
          const std::optional<std::string> when = FindOutside(site, touch.indices.size(), count);
          if (!when) return;
          const std::string_view list = touch.is_write ? "T.writes" : "T.reads";
          Report(touch.span,
                 absl::StrCat("the ", list, " of block '", block.name, "' does not cover ",
                              Spelling(touch), *when),
                 absl::StrCat("correct the ", list, ", or leave it out to have it inferred"));
        });
  }

  // The site holds `rank` indices, and then the ranges of `count` regions.
  std::optional<std::string> FindOutside(const Access& site, size_t rank, size_t count) {
    if (count == 0) return "";
    const std::vector<Expr> indices(site.indices.begin(), site.indices.begin() + rank);
    std::vector<Expr> outside = site.conditions;
    for (auto range = site.indices.begin() + rank; range != site.indices.end();) {
      Expr inside = BoolConstant(true);
      for (const Expr& index : indices) {
        const Expr offset = index - *range++;
        const Expr& extent = *range++;
        inside = And(inside, And(Le(Index(0), offset), Lt(offset, extent)));
        const RangeVerdict verdict =
            count == 1 ? DecideInRange(site, offset, extent, analyzer_) : RangeVerdict();
        if (verdict.outcome == RangeVerdict::kRefuted)
          return When(verdict.example, {offset, index});
      }
      outside.push_back(Negated(inside));
    }
    if (count == 1 || !IsExactlyKnown(site)) return std::nullopt;
    const Example example = FindExample(site.loops, outside, analyzer_, indices);
    const bool is_shown =
        example.outcome == Example::kFound && example.values.size() == site.loops.size();
    return is_shown ? std::optional(When(example, indices)) : std::nullopt;
  }

  Stmt ProbeDomain(const Stmt& stmt, const BlockAxis& axis) {
    const Block& block = *stmt.As<Block>();
    const auto is_axis = [&](const BlockAxis& other) {
      return Mentions(axis.domain.min + axis.domain.extent, other.var);
    };
    if (absl::c_any_of(block.axes, is_axis)) return Stmt();
    const std::vector<Expr> values = {axis.value, axis.domain.min, axis.domain.extent};
    const std::string name =
        absl::StrCat("the axis '", axis.var.name(), "' of block '", block.name, "'");
    const Span& span = axis.var.span() ? axis.var.span() : stmt.span();
    Stmt stays = Probe(values, block.predicate, [this, name, span](const Access& site) {
      const std::vector<Expr>& v = site.indices;
      const RangeVerdict verdict = DecideInRange(site, v[0] - v[1], v[2], analyzer_);
      const Example& example = verdict.example;
      if (verdict.outcome != RangeVerdict::kRefuted) return;
      Report(span,
             absl::StrCat(name, " is ", example.ValueOf(v[0]), When(example, v),
                          ", outside its domain [", example.ValueOf(v[1]), ", ",
                          example.ValueOf(v[1] + v[2]), ")"),
             "correct the domain, or guard the block with T.where");
    });
    if (!MustCover(stmt, axis)) return stays;
    return Seq({stays, Probe(values, Expr(), [this, name, span](const Access& site) {
                  if (const std::optional<std::string> value = FindMissed(site))
                    Report(span, absl::StrCat(name, " never takes the value ", *value,
                                              ", which is in its domain"));
                })});
  }

  // Whether the bindings must reach the axis's whole domain. Scheduled code may compute only the
  // part of a temporary that is read, and may share a domain out among several blocks.
  bool MustCover(const Stmt& stmt, const BlockAxis& axis) const {
    const Effects own = EffectsOf(stmt);

    const auto is_written = [&](const Param& param) {
      return param.buffer && own.writes.contains(param.buffer->data);
    };
    if (axis.kind != AxisKind::kReduce &&
        (axis.kind != AxisKind::kSpatial || absl::c_none_of(func_.params, is_written)))
      return false;
    const Effects others = EffectsOf(
        RewriteStmts(func_.body, [&](const Stmt& each) { return each == stmt ? Seq({}) : each; }));
    return !Overlap(own.writes, others.writes);
  }

  // A value of the domain that no binding takes. Conditions are ignored, as they skip on purpose.
  std::optional<std::string> FindMissed(const Access& site) {
    const std::vector<Expr>& v = site.indices;
    const std::optional<Image> image = ImageOf({v[0]}, site.loops, {}, analyzer_);
    const auto is_in_domain = [&](const Varying& loop) { return Mentions(v[1] + v[2], loop.var); };
    if (!image || absl::c_any_of(site.loops, is_in_domain)) return std::nullopt;
    const auto& [point, reached] = image->coordinates[0];
    Access domain{.loops = {{point, {v[1], v[2]}}}};
    const RangeVerdict verdict =
        DecideInRange(domain, point - reached.min, reached.extent, analyzer_);
    if (verdict.outcome == RangeVerdict::kRefuted)
      return absl::StrCat(verdict.example.ValueOf(point), When(verdict.example, {v[2]}));
    for (const Expr& condition : image->conditions) {
      const Example gap = Mentions(condition, point)
                              ? FindExample(domain.loops, {Negated(condition)}, analyzer_)
                              : Example();
      if (gap.outcome == Example::kFound && gap.values.size() == 1)
        return absl::StrCat(gap.ValueOf(point));
    }
    return std::nullopt;
  }

  // Only the loops directly round the block vary here, since the iterations of outer loops may each
  // reuse a temporary.
  void CheckSpatialAxes(const Block& block, const Stmt& nest) {
    std::vector<Expr> spatial;
    for (const BlockAxis& axis : block.axes) {
      if (axis.kind == AxisKind::kSpatial) spatial.push_back(axis.value);
    }
    const auto is_scratch = [&](const Buffer& buffer) {
      return (!block.body.As<BufferStore>() || IsShared(buffer) || IsLocal(buffer)) &&
             absl::c_none_of(func_.params,
                             [&](const Param& param) { return param.buffer == buffer; });
    };
    for (Stmt loop = nest; loop.As<For>(); loop = loop.As<For>()->body) {
      const Var& var = loop.As<For>()->var;
      if (!Mentions(spatial, var)) continue;
      bool is_refuted = false;
      ForEachDependence(loop, var, analyzer_, {}, [&](const Dependence& dependence) {
        const auto& [write, other] = dependence.conflict;
        if (!write.buffer || write.atomic || is_scratch(write.buffer)) return true;
        for (const BlockAxis& axis : block.axes) {
          if (axis.kind != AxisKind::kSpatial || !Mentions(axis.value, var) || is_refuted) continue;
          const Witness witness = FindWitness(write, other, {axis.value}, {}, analyzer_);
          is_refuted = witness.outcome == Example::kFound;
          if (is_refuted)
            Report(axis.var.span() ? axis.var.span() : write.span,
                   absl::StrCat("the axis '", axis.var.name(), "' of block '", block.name,
                                "' is not spatial: ", witness.description),
                   "declare it with T.axis.reduce, T.axis.scan or T.axis.opaque");
        }
        return false;
      });
    }
  }

  const PrimFunc& func_;
  Analyzer analyzer_;
  Probes probes_;
  std::vector<std::function<void(const Access&)>> checks_;  // One for each probe.
  // The blocks around that declare regions, each with what is defined in it.
  std::vector<std::pair<const Block*, absl::flat_hash_set<Var>>> blocks_;
  Findings errors_;
};

}  // namespace

absl::Status CheckBlockClaims(const PrimFunc& func) {
  return Contains<Block>(func.body) ? ClaimChecker(func).Run() : absl::OkStatus();
}

}  // namespace tenon
