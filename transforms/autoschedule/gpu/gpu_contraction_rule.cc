#include "tenon/transforms/autoschedule/gpu/gpu_contraction_rule.h"

#include <algorithm>
#include <bit>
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
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/decision.h"

namespace tenon::autoschedule {
namespace {

// The rows of one thread's tile in a fused contraction. More reuse B better, but take registers.
constexpr int kMostRowsInWorkgroup = 8;
// A reduction is padded to a multiple of this, so that the steps staged at a time can divide it.
constexpr int kMaxMatrixSteps = 64;

// The loops of C[i, j] op= f(A[i, k], B[k, j]), one for each.
struct ProductLoops {
  std::vector<Var> batch;
  Var i;
  Var j;
  std::vector<Var> k;  // Several only if they cannot be fused.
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

// Fuses the loops of each role, so that the nest is a batched matrix product.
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
  ProductLoops product{VarsOfLoops(roles.batch),
                       TENON_TRY(FuseAll(schedule, VarsOfLoops(rows))),
                       TENON_TRY(FuseAll(schedule, VarsOfLoops(columns))),
                       VarsOfLoops(roles.k),
                       {TripCount(rows), TripCount(columns), roles.shape.depth, roles.shape.batches,
                        roles.shape.element_bytes}};
  if (absl::c_all_of(std::span(roles.k).subspan(1),
                     [](const NestLoop& loop) { return loop.is_constant; }))
    product.k = {TENON_TRY(FuseAll(schedule, product.k))};
  return product;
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
    // Dot products of bytes need 8-bit integers too, or each byte would take a word of shared
    // memory.
    if (config.gpu.Has(GpuFeature::kDotProduct) && config.gpu.Has(GpuFeature::kInt8) &&
        config.UsesSharedMemory())
      narrow_ = NarrowProducts::In(nest_, {kGpuLanes, false});
    if (narrow_ && narrow_->steps() != kGpuLanes) narrow_.reset();
    if (narrow_) loops_.shape.element_bytes = 1;
    tile_ = ChooseGpuTile(loops_.shape, config);
    // The tile was sized for two staged operands, so with more of them it stages fewer steps.
    if (roles_.a.size() + roles_.b.size() > 2)
      tile_.steps = tile_.steps * 2 / std::bit_ceil(roles_.a.size() + roles_.b.size()) / kGpuLanes *
                    kGpuLanes;
    if (!narrow_) StageWholeWindows(config);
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
    InlineEpilogue(readers);
    TENON_TRY(ExpandTiles(schedule_, copies, 2));
    if (!steps.empty()) {
      for (const Access* read : roles_.a)
        TENON_TRY(StageOperand(*read, Concat({steps, {i[1], i[2]}, group})));
      for (const Access* read : roles_.b)
        TENON_TRY(StageOperand(*read, Concat({steps, {j[1], j[2]}, group})));
    }
    TENON_TRY(ExpandTiles(schedule_, {block_},
                          2 + group.size() + (config.gpu.is_software ? 0 : steps.size())));
    TENON_TRY(schedule_.Bind(TENON_TRY(schedule_.Fuse(tiles_)), kWorkgroups));
    if (tile_.threads.y > 1) TENON_TRY(schedule_.Bind(i[1], kThreadY));
    TENON_TRY(schedule_.Bind(j[1], kThreadX));
    return BindStagingCopies();
  }

  // The update is left unbound, in the form that FormMatrixProducts gives to the subgroups.
  absl::Status InMatrices(const MatrixShape& matrix, const GpuConfig& config) {
    loops_ = TENON_TRY(AsProduct(schedule_, roles_));
    const std::optional<GpuTile> tile = ChooseMatrixTile(loops_.shape, matrix, config);
    const NestLoop k = TENON_TRY(MeasureLoop(schedule_, loops_.k.back()));
    if (!tile)
      return Refusal("no tile of matrices fits the device's shared memory and workgroup size");
    tile_ = *tile;
    // The staged steps must divide the reduction, since a guarded step cannot be a matrix product.
    while (tile_.steps > matrix.k && k.is_constant && k.extent % tile_.steps != 0) tile_.steps /= 2;
    const auto [tiles_i, i] = TENON_TRY(schedule_.Split(loops_.i, tile_.rows));
    const auto [tiles_j, j] = TENON_TRY(schedule_.Split(loops_.j, tile_.columns));
    const Var step = TENON_TRY(SplitSteps());
    TENON_TRY(Arrange(tiles_i, tiles_j, Concat({loops_.k, {i, j, step}})));
    if (HasGuardedSteps()) return Refusal("the reduction is not a whole number of matrices long");
    const std::vector<std::string> readers = TENON_TRY(schedule_.ConsumersOf(block_));
    std::vector<std::string> cooperative =
        TENON_TRY(schedule_.CacheWritePacked(block_, tiles_j, /*pad=*/true));
    InlineEpilogue(readers);
    if (nest_.block->init)
      cooperative.push_back(TENON_TRY(schedule_.DecomposeReduction(block_, loops_.k.front())));
    TENON_TRY(MakeShared(schedule_, block_));
    operand_ = matrix.operand;
    for (const auto& [read, side] : {std::pair(roles_.a[0], i), {roles_.b[0], j}}) {
      const bool runs_along_steps = IsDense(*read, roles_.k.back().var);
      TENON_TRY(StageOperand(*read,
                             runs_along_steps ? std::vector{side, step} : std::vector{step, side}));
    }
    if (staged_.size() != 2) return Refusal("an operand cannot be copied to shared memory");
    TENON_TRY(CheckFactorsAreLoads(schedule_, block_));
    const Var workgroup = TENON_TRY(schedule_.Fuse(tiles_));
    TENON_TRY(schedule_.Bind(workgroup, kWorkgroups));
    for (const std::string& copy : cooperative)
      TENON_TRY(RunCooperatively(schedule_, copy, workgroup, tile_.threads));
    return BindStagingCopies();
  }

  absl::Status InWorkgroup(const WorkgroupSize& threads) {
    loops_ = TENON_TRY(AsProduct(schedule_, roles_));
    const ContractionShape& shape = loops_.shape;
    const int64_t each =
        std::max<int64_t>(shape.batches * shape.rows * shape.columns / threads.size(), 1);
    const int64_t rows =
        EvenPartSize(shape.rows, std::clamp<int64_t>(each / kGpuLanes, 1, kMostRowsInWorkgroup));
    const auto [tiles_i, i] = TENON_TRY(schedule_.Split(loops_.i, rows));
    const auto [tiles_j, j] = TENON_TRY(
        schedule_.Split(loops_.j, std::min<int64_t>(std::bit_floor<uint64_t>(each), kGpuLanes)));
    TENON_TRY(Arrange(tiles_i, tiles_j, Concat({loops_.k, {i, j}})));
    const Var tiles = TENON_TRY(schedule_.Fuse(tiles_));
    const std::vector<std::string> copies =
        TENON_TRY(schedule_.CacheWritePacked(block_, tiles, /*pad=*/true));
    TENON_TRY(ExpandTiles(schedule_, copies, 2));
    TENON_TRY(ExpandTiles(schedule_, {block_}, 2));
    return BindCyclically(schedule_, tiles, threads);
  }

 private:
  // With whole windows of a convolution in each stage, a thread's place in the window never
  // changes, and neither do its guards. Its copy then needs no division in the loop.
  void StageWholeWindows(const GpuConfig& config) {
    const int64_t window = TripCount(std::span(roles_.k).subspan(1));
    if (loops_.k.size() > 1 || window < 2 || window > tile_.steps) return;
    const int64_t steps = RoundUp(tile_.steps, window);
    if (2 * steps * StagedBytesPerStep(tile_, loops_.shape) <= config.gpu.max_shared_bytes &&
        roles_.a.size() + roles_.b.size() == 2)
      tile_.steps = steps;
  }

  // Returns the loop over the steps that are staged at a time.
  absl::StatusOr<Var> SplitSteps() {
    const auto [outer, inner] = TENON_TRY(schedule_.Split(loops_.k.back(), tile_.steps));
    loops_.k.back() = outer;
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

  // Moves the work of an elementwise reader into the block that stores the tile.
  void InlineEpilogue(const std::vector<std::string>& readers) {
    if (readers.size() == 1 && Nest::Around(schedule_, readers[0]).ok())
      schedule_.ReverseComputeInline(readers[0]).IgnoreError();
  }

  // Copies an operand to shared memory. A refusal is no error: the copy for an earlier read may
  // already have replaced this one.
  absl::Status StageOperand(const Access& read, const std::vector<Var>& layout) {
    const absl::StatusOr<std::string> copy = schedule_.CacheReadPacked(
        block_, read.buffer, loops_.k.back(), layout, narrow_ ? narrow_->TypeFor(read) : operand_);
    if (!copy.ok()) return absl::OkStatus();
    const Buffer buffer = TENON_TRY(MakeShared(schedule_, *copy));
    const int64_t padding = std::max(kRowPaddingBytes / buffer->dtype.bytes(), 1);
    staged_.push_back(*copy);
    return schedule_.StorageAlign(*copy, buffer, 0, 2 * padding, padding);
  }

  absl::Status BindStagingCopies() {
    for (const std::string& copy : staged_) {
      TENON_TRY(RunCooperatively(schedule_, copy, loops_.k.back(), tile_.threads));
      const Buffer buffer = TENON_TRY(schedule_.BufferOf(copy, Direction::kWrite, 0));
      if (tile_.is_double_buffered) schedule_.DoubleBuffer(copy, buffer).IgnoreError();
    }
    return absl::OkStatus();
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
  std::optional<NarrowProducts> narrow_;
  std::optional<DataType> operand_;
  std::vector<std::string> staged_;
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
  return GpuContraction(schedule, nest, roles).InRegisters(config);
}

absl::Status ScheduleContractionInWorkgroup(Schedule& schedule, const Nest& nest,
                                            const WorkgroupSize& threads) {
  return GpuContraction(schedule, nest, TENON_TRY(ChooseGpuRoles(nest))).InWorkgroup(threads);
}

}  // namespace tenon::autoschedule
