#include "tenon/transforms/autoschedule/gpu/gpu_contraction_rule.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/narrow_products.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/autoschedule/gpu/gpu_tile.h"
#include "tenon/transforms/autoschedule/gpu/staging.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/decision.h"

namespace tenon::autoschedule {
namespace {

// A reduction is padded to a multiple of this, so that the steps staged at a time can divide it.
constexpr int kMaxMatrixSteps = 64;
// Padding that lengthens a reduction by more than this costs more than testing each step.
constexpr double kMostPadding = 1.25;

// The loops of C[i, j] op= f(A[i, k], B[k, j]), one for each.
struct ProductLoops {
  std::vector<Var> batch;
  Var i;
  Var j;
  std::vector<Var> k;  // These are fused only once the steps of a stage are known.
  ContractionShape shape;
};

// Threads run along j, so the best j is one along which the result is contiguous. Ties go to the
// fewest batches, and then to the longest i.
absl::StatusOr<Roles> ChooseGpuRoles(const Nest& nest) {
  const std::vector<Roles> candidates = TENON_TRY(PossibleRoles(nest));
  const auto merit = [&](const Roles& roles) {
    return std::tuple(StrideOf(nest.Write(), roles.j.var) == Stride::kUnit, -roles.shape.batches,
                      roles.i.extent);
  };
  return *absl::c_max_element(candidates,
                              [&](const Roles& a, const Roles& b) { return merit(a) < merit(b); });
}

// Fuses the loops of the rows and those of the columns, so that the nest is a batched matrix
// product.
absl::StatusOr<ProductLoops> AsProduct(Schedule& schedule, const Roles& roles) {
  const auto with = [](std::vector<NestLoop> more, const NestLoop& main) {
    more.push_back(main);
    absl::c_stable_partition(more, [](const NestLoop& loop) { return !loop.is_constant; });
    return more;
  };
  const std::vector<NestLoop> rows = with(roles.more_i, roles.i);
  const std::vector<NestLoop> columns = with(roles.more_j, roles.j);
  TENON_TRY(schedule.Reorder(Concat(
      {VarsOfLoops(roles.batch), VarsOfLoops(rows), VarsOfLoops(columns), VarsOfLoops(roles.k)})));
  return ProductLoops{VarsOfLoops(roles.batch),
                      TENON_TRY(FuseAll(schedule, VarsOfLoops(rows))),
                      TENON_TRY(FuseAll(schedule, VarsOfLoops(columns))),
                      VarsOfLoops(roles.k),
                      {TripCount(rows), TripCount(columns), roles.shape.depth, roles.shape.batches,
                       roles.shape.element_bytes}};
}

// The device's matrix for the narrow type of both factors, if it is a plain sum of products.
const MatrixShape* MatrixFor(const Nest& nest, const Roles& roles, const GpuConfig& config) {
  const int wish = config.tuning.cooperative_matrices;
  const std::optional<ProductTerm> product = MatchSumOfProducts(nest.block->store);
  if (!product || (wish != 0 ? wish < 0 : !config.UsesSharedMemory()) || roles.a.size() != 1 ||
      roles.b.size() != 1)
    return nullptr;
  const auto* a = product->a.As<Cast>();
  const auto* b = product->b.As<Cast>();
  return a != nullptr && b != nullptr && a->value.type() == b->value.type() &&
                 a->type == (a->value.type().is_float() ? kFloat32 : kInt32)
             ? config.gpu.MatrixFor(a->value.type())
             : nullptr;
}

class GpuContraction {
 public:
  GpuContraction(Schedule& schedule, const Nest& nest, Roles roles)
      : schedule_(schedule), nest_(nest), block_(nest.BlockName()), roles_(std::move(roles)) {}

  absl::Status InRegisters(const GpuConfig& config) {
    loops_ = TENON_TRY(AsProduct(schedule_, roles_));
    narrow_ = ByteProductsIn(nest_, config);
    if (narrow_) loops_.shape.element_bytes = 1;
    tile_ = ChooseGpuTile(loops_.shape, config);
    // The tile was sized for two staged operands, so with more of them it stages fewer steps.
    if (roles_.a.size() + roles_.b.size() > 2)
      tile_.steps = tile_.steps * 2 / std::bit_ceil(roles_.a.size() + roles_.b.size()) / kGpuLanes *
                    kGpuLanes;
    if (!narrow_) StageWholeWindows(config);
    const auto [down, across] = TENON_TRY(ComputeInThreadTiles(config));
    TENON_TRY(schedule_.Bind(TENON_TRY(schedule_.Fuse(tiles_)), kWorkgroups));
    if (tile_.threads.y > 1) TENON_TRY(schedule_.Bind(down, kThreadY));
    TENON_TRY(schedule_.Bind(across, kThreadX));
    return staging_.Bind(tile_.threads, tile_.is_double_buffered, config);
  }

  absl::Status InWorkgroup(const WorkgroupSize& threads, const GpuConfig& config) {
    loops_ = TENON_TRY(AsProduct(schedule_, roles_));
    tile_ = ChooseTileInWorkgroup(loops_.shape, threads.size(), roles_.a.size() + roles_.b.size());
    is_in_workgroup_ = true;
    const auto [down, across] = TENON_TRY(ComputeInThreadTiles(config));
    TENON_TRY(BindCyclically(schedule_, TENON_TRY(schedule_.Fuse({down, across})), threads));
    TENON_TRY(staging_.Bind(threads, tile_.is_double_buffered, config));
    // Its stages are short, so working out their addresses would take as long as their products.
    return tile_.steps > 0 ? UnrollIfShort(schedule_, loops_.k.back()) : absl::OkStatus();
  }

  // The update is left unbound, in the form that FormMatrixProducts gives to the subgroups.
  absl::Status InMatrices(const MatrixShape& matrix, const GpuConfig& config) {
    loops_ = TENON_TRY(AsProduct(schedule_, roles_));
    const std::optional<GpuTile> tile = ChooseMatrixTile(loops_.shape, matrix, config);

    if (!tile)
      return Refusal("no tile of matrices fits the device's shared memory and workgroup size");
    tile_ = *tile;
    // The staged steps must divide the reduction, since a guarded step cannot be a matrix product.
    const std::span<const NestLoop> k =
        std::span(roles_.k).last(CanFuseSteps() ? roles_.k.size() : 1);
    while (tile_.steps > matrix.k && k[0].is_constant && TripCount(k) % tile_.steps != 0)
      tile_.steps /= 2;
    const auto [tiles_i, i] = TENON_TRY(schedule_.Split(loops_.i, tile_.rows));
    const auto [tiles_j, j] = TENON_TRY(schedule_.Split(loops_.j, tile_.columns));
    const Var step = TENON_TRY(SplitSteps());
    TENON_TRY(Arrange(tiles_i, tiles_j, Concat({loops_.k, {i, j, step}})));
    if (HasGuardedSteps()) return Refusal("the reduction is not a whole number of matrices long");
    const std::vector<std::string> readers = TENON_TRY(schedule_.ConsumersOf(block_));
    std::vector<std::string> cooperative =
        TENON_TRY(schedule_.CacheWritePacked(block_, tiles_j, /*pad=*/true));
    InlineEpilogue(schedule_, readers);
    if (nest_.block->init)
      cooperative.push_back(TENON_TRY(schedule_.DecomposeReduction(block_, loops_.k.front())));
    TENON_TRY(MakeShared(schedule_, block_));
    operand_ = matrix.operand;
    // A subgroup loads each row of a fragment whole only if its steps are adjacent, in both
    // operands.
    TENON_TRY(StageOperand(*roles_.a[0], {i, step}));
    TENON_TRY(StageOperand(*roles_.b[0], {j, step}));
    if (staging_.size() != 2) return Refusal("an operand cannot be copied to shared memory");
    TENON_TRY(CheckFactorsAreLoads(schedule_, block_));
    const Var workgroup = TENON_TRY(schedule_.Fuse(tiles_));
    TENON_TRY(schedule_.Bind(workgroup, kWorkgroups));
    for (const std::string& copy : cooperative)
      TENON_TRY(RunCooperatively(schedule_, copy, workgroup, tile_.threads));
    return staging_.Bind(tile_.threads, tile_.is_double_buffered, config);
  }

 private:
  // Has each thread sum its part of `tile_` in registers. Returns the two loops over the threads.
  absl::StatusOr<std::pair<Var, Var>> ComputeInThreadTiles(const GpuConfig& config) {
    const std::vector<Var> i =
        TENON_TRY(schedule_.Split(loops_.i, Factors{std::nullopt, tile_.threads.y, tile_.rows}));
    const std::vector<Var> j =
        TENON_TRY(schedule_.Split(loops_.j, Factors{std::nullopt, tile_.threads.x, tile_.columns}));
    std::vector<Var> steps;
    if (tile_.steps > 0) steps = {TENON_TRY(SplitSteps())};
    std::vector<Var> group;
    if (narrow_ && !steps.empty()) {
      const auto [groups, step] = TENON_TRY(schedule_.Split(steps[0], kGpuLanes));
      steps = {groups};
      group = {step};
    }
    TENON_TRY(Arrange(i[0], j[0], Concat({{i[1], j[1]}, loops_.k, steps, {i[2]}, group, {j[2]}})));
    const std::vector<std::string> readers = TENON_TRY(schedule_.ConsumersOf(block_));
    const std::vector<std::string> copies =
        TENON_TRY(schedule_.CacheWritePacked(block_, j[1], /*pad=*/true));
    InlineEpilogue(schedule_, readers);
    TENON_TRY(ExpandTiles(schedule_, copies, 2));
    if (!steps.empty()) {
      for (const Access* read : roles_.a)
        TENON_TRY(StageOperand(*read, Concat({steps, {i[1], i[2]}, group})));
      for (const Access* read : roles_.b)
        TENON_TRY(StageOperand(*read, Concat({steps, {j[1], j[2]}, group})));
    }
    TENON_TRY(ExpandTiles(schedule_, {block_},
                          2 + group.size() + (config.gpu.is_software ? 0 : steps.size())));
    return std::pair(i[1], j[1]);
  }

  // With whole windows of a convolution in each stage, a thread's place in the window never
  // changes, and neither do its guards. Its copy then needs no division in the loop.
  void StageWholeWindows(const GpuConfig& config) {
    const int64_t window = TripCount(std::span(roles_.k).subspan(1));
    if (!CanFuseSteps() || window < 2 || window > tile_.steps) return;
    const int64_t steps = RoundUp(tile_.steps, window);
    if (2 * steps * StagedBytesPerStep(tile_, loops_.shape) <= config.gpu.max_shared_bytes &&
        roles_.a.size() + roles_.b.size() == 2)
      tile_.steps = steps;
  }

  bool CanFuseSteps() const {
    return absl::c_all_of(std::span(roles_.k).subspan(1), std::mem_fn(&NestLoop::is_constant));
  }

  // Returns the loop over the steps that are staged at a time. Where it can, that is a part of the
  // last loop alone, such as a convolution's channels, so that it is still seen to be contiguous.
  absl::StatusOr<Var> SplitSteps() {
    if (CanFuseSteps() && roles_.k.back().extent % tile_.steps != 0)
      loops_.k = {TENON_TRY(FuseAll(schedule_, loops_.k))};
    const auto [outer, inner] = TENON_TRY(schedule_.Split(loops_.k.back(), tile_.steps));
    loops_.k.back() = outer;
    if (CanFuseSteps()) loops_.k = {TENON_TRY(FuseAll(schedule_, loops_.k))};
    return inner;
  }

  absl::Status Arrange(const Var& tiles_i, const Var& tiles_j, const std::vector<Var>& inside) {
    tiles_ = Concat({loops_.batch, {tiles_i, tiles_j}});
    return schedule_.Reorder(Concat({tiles_, inside}));
  }

  bool HasGuardedSteps() const {
    const Path path = *PathToBlock(schedule_.func(), block_);
    return MentionsAny(path.back().As<Block>()->predicate, loops_.k);
  }

  absl::Status StageOperand(const Access& read, const std::vector<Var>& layout) {
    return staging_.Add(read.buffer, loops_.k.back(), layout,
                        narrow_ ? narrow_->TypeFor(read) : operand_,
                        is_in_workgroup_ ? std::vector<Var>() : Concat({tiles_, loops_.k}));
  }

  Schedule& schedule_;
  const Nest& nest_;
  std::string block_;
  Roles roles_;
  ProductLoops loops_{};
  // The loops over the tiles. They are fused only after staging, or the guard on one operand's edge
  // would seem to depend on the other operand's loop too.
  std::vector<Var> tiles_;
  GpuTile tile_{};
  bool is_in_workgroup_ = false;
  std::optional<NarrowProducts> narrow_;
  std::optional<DataType> operand_;
  Staging staging_{schedule_, nest_};
};

// Pads the steps with zeros, which the staging makes as it copies.
absl::StatusOr<Nest> PadReduction(Schedule& schedule, const Nest& nest, const NestLoop& k,
                                  int64_t multiple) {
  const Block& block = nest.block->block();
  std::vector<int64_t> multiples(block.axes.size());
  absl::c_transform(block.axes, multiples.begin(),
                    [&](const BlockAxis& axis) { return axis.value == k.var ? multiple : 1; });
  const std::vector<std::string> before = TENON_TRY(schedule.ProducersOf(block.name));
  TENON_TRY(schedule.PadEinsum(block.name, multiples));
  for (const std::string& producer : TENON_TRY(schedule.ProducersOf(block.name))) {
    if (!absl::c_linear_search(before, producer)) TENON_TRY(schedule.ComputeInline(producer));
  }
  return Nest::Around(schedule, block.name);
}

}  // namespace

absl::Status ScheduleGpuContraction(Schedule& schedule, const Nest& nest, const GpuConfig& config) {
  const Roles roles = TENON_TRY(ChooseGpuRoles(nest));
  const MatrixShape* matrix = schedule.strict_fp() ? nullptr : MatrixFor(nest, roles, config);
  const auto in_matrices = [&](Schedule& trial) -> absl::Status {
    const NestLoop& k = roles.k.back();
    const bool is_whole = roles.k.size() > 1 || (k.is_constant && k.extent % matrix->k == 0);
    const Nest padded = is_whole ? nest : TENON_TRY(PadReduction(trial, nest, k, kMaxMatrixSteps));
    return GpuContraction(trial, padded, TENON_TRY(ChooseGpuRoles(padded)))
        .InMatrices(*matrix, config);
  };
  if (matrix != nullptr && schedule.TryRule(kMatrixUnitRule, {nest.BlockName()}, in_matrices))
    return absl::OkStatus();
  // Without padding, each step would need a test of its own.
  const auto in_whole_stages = [&](Schedule& trial) -> absl::Status {
    const Nest padded = TENON_TRY(PadReduction(trial, nest, roles.k[0], kMostSteps));
    return GpuContraction(trial, padded, TENON_TRY(ChooseGpuRoles(padded))).InRegisters(config);
  };
  const bool is_ragged =
      roles.k.size() == 1 && roles.k[0].is_constant &&
      RoundUp(roles.k[0].extent, kMostSteps) <= kMostPadding * roles.k[0].extent &&
      roles.k[0].extent % kMostSteps != 0;
  if (is_ragged && config.UsesSharedMemory() && !schedule.strict_fp() &&
      schedule.TryRule("padded contraction", {nest.BlockName()}, in_whole_stages))
    return absl::OkStatus();
  return GpuContraction(schedule, nest, roles).InRegisters(config);
}

bool SuitsMatrices(const Nest& nest, const GpuConfig& config) {
  const absl::StatusOr<Roles> roles = ChooseGpuRoles(nest);
  return roles.ok() && MatrixFor(nest, *roles, config) != nullptr;
}

absl::Status ScheduleContractionInWorkgroup(Schedule& schedule, const Nest& nest,
                                            const WorkgroupSize& threads, const GpuConfig& config) {
  return GpuContraction(schedule, nest, TENON_TRY(ChooseGpuRoles(nest)))
      .InWorkgroup(threads, config);
}

}  // namespace tenon::autoschedule
