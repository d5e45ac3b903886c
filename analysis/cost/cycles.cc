#include "tenon/analysis/cost/cycles.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/hash/hash.h"
#include "tenon/analysis/cost/core.h"
#include "tenon/analysis/cost/traffic.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

using core::Port;

// The iterations of a loop whose length depends on data. Lanes wait for the slowest of them, which
// takes about twice as many.
constexpr double kUnknownTrips = 16;
// How often a branch on data is taken, and how often it is mispredicted.
constexpr double kTakenShare = 0.3;
constexpr double kMispredictedShare = 0.1;
// A branch round a whole loop is mostly there to skip it.
constexpr double kRareShare = 0.05;
// Gathers this close together share their loads.
constexpr double kRecordFields = 4;
// The registers that a loop needs for what it does not carry from one iteration to the next.
constexpr int kWorkingRegisters = 4;

// An element that the innermost loop writes, and the cycles from its load to a value.
struct Source {
  Var data;
  double offset;
  double latency;
};

struct Value {
  Trend trend;
  size_t id = 0;         // Equal for values that are computed alike, and so only once.
  bool is_index = true;  // Whether it follows from loops and sizes alone.
  // Whether it is an integer made of bytes and indices. Those mostly fit in 16 bits.
  bool is_narrow = true;
  std::vector<Source> sources;
  double ready = 0;  // The cycles from the start of the innermost loop's iteration.
};

// Where an access goes.
struct Place {
  Value offset;
  Trend regular;  // The part of the offset that does not come from data.
  double reach;   // The bytes that the other part may cover.
  // If lanes from data can only pick from a part of one row, its bytes. Otherwise the buffer's.
  double table_bytes;
  double buffer_bytes;
};

struct Frame {
  LoopKind kind = LoopKind::kSerial;
  double trips = 1;
  absl::flat_hash_map<Var, int> stores;  // How many statements in the loop write each memory.
  // The rest is for one iteration.
  std::array<double, core::kPorts> operations = {};
  double latency = 0;                                // Of the longest recurrence.
  double chain = 0;                                  // Of the longest formula.
  absl::flat_hash_map<size_t, double> accumulators;  // The registers that each takes.
  double stalls = 0;  // The cycles of inner loops and of mispredictions.
  Traffic traffic;
  std::map<std::pair<const void*, double>, Value> stored;

  bool is_rolled() const { return kind != LoopKind::kVectorized && kind != LoopKind::kUnrolled; }
};

class Estimator {
 public:
  Estimator(const CpuDescription& cpu, const TypicalSizes& sizes) : cpu_(cpu), sizes_(sizes) {}

  double Total(const Stmt& stmt) {
    Visit(stmt);
    const double computing = CyclesOf(frames_[0]);
    const double moving = frames_[0].traffic.Cycles(cpu_);
    // Computing and moving data overlap, but not perfectly.
    return std::max(computing, moving) + std::min(computing, moving) / 4;
  }

 private:
  double CyclesOf(const Frame& frame) const {
    std::array<double, core::kPorts> operations = frame.operations;
    const double spilled =
        std::max(absl::c_accumulate(std::views::values(frame.accumulators), 0.0) +
                     kWorkingRegisters - cpu_.vector_registers,
                 0.0);
    operations[core::kLoad] += spilled;
    operations[core::kStore] += spilled;
    const double all = absl::c_accumulate(operations, 1.0);
    double cycles = all / core::kIssueWidth;
    for (size_t port = 0; port < core::kPorts; ++port) {
      cycles =
          std::max(cycles, operations[port] / core::kPerCycle[port] +
                               core::kContention * (all - operations[port]) / core::kIssueWidth);
    }
    const double exposed = frame.latency * std::min(frame.trips * all / core::kWindow, 1.0);
    const double waiting = frame.chain * std::min(all / core::kWaitingOperations, 1.0);
    return std::max(std::max(cycles, waiting) + frame.stalls, exposed);
  }

  // The depth of the innermost rolled loop among `loops`, or 0.
  int HomeOf(const Trend& trend) const {
    int depth = frames_.size() - 1;
    while (depth > 0 && !(frames_[depth].is_rolled() && trend.VariesWith(depth))) --depth;
    return depth;
  }
  int Innermost() const { return HomeOf({.loops = ~uint64_t{0}}); }
  bool IsVector(const Trend& trend) const {
    return lane_depth_ > 0 && trend.VariesWith(lane_depth_);
  }
  double Lanes() const { return frames_[lane_depth_].trips; }

  // Counts operations on a value in the loop that they cannot leave, and once for each register and
  // each unrolled copy that differs.
  void Charge(const Trend& trend, DataType type, Port port, double count) {
    for (size_t depth = 1; depth < frames_.size(); ++depth) {
      if (frames_[depth].kind == LoopKind::kUnrolled && trend.VariesWith(depth))
        count *= frames_[depth].trips;
    }
    if (IsVector(trend)) count *= RegistersFor(type);
    frames_[HomeOf(trend)].operations[port] += weight_ * count;
  }

  double RegistersFor(DataType type) const {
    // Masks and indices take the width of ordinary numbers.
    const int bytes = type.is_bool() || type == kInt64 ? 4 : type.bytes();
    return std::ceil(Lanes() * bytes / cpu_.vector_bytes);
  }

  void Visit(const Stmt& stmt) {
    if (const auto* loop = stmt.As<For>()) return VisitLoop(*loop);
    if (const auto* store = stmt.As<BufferStore>()) return VisitStore(*store);
    if (const auto* branch = stmt.As<If>()) return VisitBranch(*branch);
    if (const auto* loop = stmt.As<While>()) {
      Enter(LoopKind::kSerial, kUnknownTrips * (lane_depth_ > 0 ? 2 : 1), loop->body);
      Evaluate(loop->condition);
      Visit(loop->body);
      return Leave(core::kMisprediction);
    }
    if (const auto* block = stmt.As<Block>()) {
      for (const BlockAxis& axis : block->axes) Bind(axis.var, Evaluate(axis.value));
      for (const Buffer& buffer : block->allocations) owners_[buffer->data] = frames_.size() - 1;
      return Visit(block->body);
    }
    if (const auto* let = stmt.As<LetStmt>()) Bind(let->var, Evaluate(let->value));
    if (const auto* call = stmt.As<tenon::Evaluate>()) Evaluate(call->value);
    if (const auto* check = stmt.As<Assert>()) {
      // A vector's lanes must be gathered into one bit to branch on.
      const Trend test = Evaluate(check->condition).trend;
      if (IsVector(test)) Charge(test, kBool, core::kShuffle, 2);
    }
    if (const auto* memory = stmt.As<Allocate>())
      owners_[memory->buffer->data] = frames_.size() - 1;
    for (const Stmt& child : ChildrenOf(stmt)) Visit(child);
  }

  void Bind(const Var& var, Value value) { values_[var] = std::move(value); }

  void VisitLoop(const For& loop) {
    const Value first = Evaluate(loop.min);
    const Value extent = Evaluate(loop.extent);
    double trips =
        extent.is_index ? std::clamp<double>(extent.trend.typical, 1, kMaxSize) : kUnknownTrips;
    // Lanes whose ranges differ go through all of them together.
    const Trend end = Trend::Of(BinaryOp::kAdd, first.trend, extent.trend);
    const bool shares_range = loop.kind == LoopKind::kSerial && IsVector(end) && first.is_index;
    if (shares_range) {
      const double shift = std::abs(first.trend.Along(lane_depth_).average) +
                           std::abs(end.Along(lane_depth_).average);
      trips += std::isnan(shift) ? trips : shift * (Lanes() - 1) / 2;
    }
    const auto is_rolled = [](const For& inner) { return inner.kind == LoopKind::kSerial; };
    const bool is_plain =
        (loop.kind == LoopKind::kUnrolled && Contains<For>(loop.body, is_rolled)) ||
        (loop.kind == LoopKind::kVectorized && lane_depth_ > 0);
    Enter(is_plain                           ? LoopKind::kSerial
          : trips == 1 && AsInt(loop.extent) ? LoopKind::kUnrolled
                                             : loop.kind,
          trips, loop.body);
    const Trend start = shares_range ? Trend{first.trend.typical} : first.trend;
    Bind(loop.var,
         {IsInt(loop.extent, 1) ? first.trend : Trend::Counter(frames_.size() - 1, start, trips),
          ++last_id_});
    Visit(loop.body);
    Leave(extent.trend.loops != 0 ? core::kMisprediction / 2 : 1);
  }

  void Enter(LoopKind kind, double trips, const Stmt& body) {
    if (kind == LoopKind::kVectorized) lane_depth_ = frames_.size();
    Frame& frame = frames_.emplace_back(Frame{kind, trips});
    ForEach<BufferStore>(body,
                         [&](const BufferStore& store) { ++frame.stores[store.buffer->data]; });
    outer_weights_.push_back(weight_);
    if (frame.is_rolled()) weight_ = 1;
  }

  void Leave(double overhead) {
    Frame frame = std::move(frames_.back());
    frames_.pop_back();
    weight_ = outer_weights_.back();
    outer_weights_.pop_back();
    if (frame.kind == LoopKind::kVectorized) lane_depth_ = 0;
    const bool is_threaded = frame.kind == LoopKind::kParallel && cpu_.threads > 1;
    const double rounds = is_threaded ? std::ceil(frame.trips / cpu_.threads) : frame.trips;
    if (frame.kind != LoopKind::kVectorized)
      frame.traffic.Repeat(frames_.size(), frame.trips, frame.trips / rounds, cpu_);
    frames_.back().traffic.Append(std::move(frame.traffic));
    if (frame.is_rolled()) {
      frames_[Innermost()].stalls +=
          weight_ * (rounds * CyclesOf(frame) + (is_threaded ? core::kThreadStart : overhead));
    }
  }

  void VisitBranch(const If& branch) {
    Choose(Evaluate(branch.condition), static_cast<bool>(branch.else_body),
           Contains<For>(branch.then_body) ? kRareShare : kTakenShare,
           [&](bool holds) { Visit(holds ? branch.then_body : branch.else_body); });
  }

  // Runs the arms of a choice, each as often as it counts.
  void Choose(const Value& test, bool has_else, double taken, absl::FunctionRef<void(bool)> run) {
    // Lowering splits loops at a test of indices, so it is free, and one arm is the usual one.
    if (test.is_index) return run(!has_else || test.trend.typical != 0);
    const double outer = weight_;
    if (IsVector(test.trend)) {
      Charge(test.trend, kBool, core::kVector, 2);
    } else {
      frames_[HomeOf(test.trend)].stalls += weight_ * kMispredictedShare * core::kMisprediction;
      weight_ *= has_else ? 0.5 : taken;
    }
    run(true);
    if (has_else) run(false);
    weight_ = outer;
  }

  Place Locate(const Buffer& buffer, const std::vector<Expr>& indices) {
    Place place{Evaluate(OffsetOf(buffer, indices)), {}, 1.0 * buffer->dtype.bytes()};
    const auto owner = owners_.find(buffer->data);
    place.buffer_bytes = buffer->dtype.bytes() * (owner != owners_.end() ? Lanes() : 1);
    std::vector<Expr> regular = indices;
    for (size_t d = indices.size(); d-- > 0;) {
      place.buffer_bytes *= std::max(sizes_.Of(buffer->shape[d]), 1.0);
      if (place.offset.is_index || Evaluate(indices[d]).is_index) continue;
      // Only last indices leave the others' rows in one piece.
      if (d + 1 < indices.size() && regular[d + 1] == indices[d + 1]) continue;
      regular[d] = Index(0);
      place.reach *= std::max(sizes_.Of(buffer->shape[d]), 1.0);
    }
    place.regular =
        regular == indices ? place.offset.trend : Evaluate(OffsetOf(buffer, regular)).trend;
    place.table_bytes =
        !IsVector(place.regular) && place.offset.is_narrow ? place.reach : place.buffer_bytes;
    // Each lane gets its own copy of what is allocated inside the vector, next to the others'.
    if (lane_depth_ > 0 && owner != owners_.end() && owner->second >= lane_depth_) {
      for (Trend* trend : {&place.offset.trend, &place.regular})
        *trend = Trend::Of(BinaryOp::kAdd, Trend::Of(BinaryOp::kMul, *trend, {Lanes()}),
                           Trend::Counter(lane_depth_, {}, Lanes()));
      place.table_bytes = place.buffer_bytes;
    }
    return place;
  }

  // An element that stays in place throughout a loop is in a register there, and so costs nothing.
  void Access(const Buffer& buffer, const Place& where, Port port) {
    const Trend& place = where.offset.trend;
    // The lanes go together, even if their loop stands round others.
    Traffic traffic(buffer->data, where.buffer_bytes, buffer->dtype.bytes(), where.regular,
                    where.reach, place);
    if (lane_depth_ > 0) traffic.Repeat(lane_depth_, Lanes(), /*threads=*/1, cpu_);
    frames_.back().traffic.Append(std::move(traffic));

    const auto charge = [&](double accesses, double shuffles) {
      Charge(place, buffer->dtype, port, accesses);
      Charge(place, buffer->dtype, core::kShuffle, shuffles);
    };
    if (!IsVector(place)) return charge(1, 0);
    const double lanes = Lanes() / RegistersFor(buffer->dtype);
    const Slope slope = place.Along(lane_depth_);
    const double step = std::abs(slope.step);
    const bool is_even = !slope.is_irregular() &&
                         (slope.step == slope.average || std::fmod(slope.period, Lanes()) == 0 ||
                          slope.period >= 8 * Lanes());
    if (is_even && step <= 1) return charge(1, slope.step < 0 ? 1 : 0);
    if (port == core::kLoad && step == 0 && slope.average < 1 &&
        std::has_single_bit(static_cast<uint64_t>(std::min(slope.period, Lanes()))))
      return charge(1, 1);
    double neighbours = 1;  // How many adjacent elements unrolled copies of the access cover.
    for (size_t depth = 1; depth < frames_.size(); ++depth) {
      if (frames_[depth].kind == LoopKind::kUnrolled && place.Along(depth).step == neighbours)
        neighbours *= frames_[depth].trips;
    }
    if (is_even && step <= core::kMaxDenseStep) {
      // Bytes cannot cross the halves of a register in one shuffle.
      const double shuffles = (step - 0.5) * (buffer->dtype.bytes() < 4 ? 1.5 : 1);
      if (port == core::kLoad) return charge(step / std::min(neighbours, step), shuffles);
      if (neighbours * frames_[Innermost()].stores[buffer->data] >= step) return charge(1, step);
    }
    // A small table is permuted in registers.
    const double parts = std::ceil(where.table_bytes / (cpu_.vector_bytes == 64 ? 128 : 32));
    if (port == core::kLoad && slope.is_irregular() && cpu_.vector_bytes >= 32 &&
        buffer->dtype.bytes() <= 4 && parts <= cpu_.vector_bytes / 8.0)
      return charge(0, 2 * parts);
    // Adjacent columns are loaded as rows, and transposed. So are the fields of one record.
    const size_t record = absl::HashOf(buffer->data, slope.is_irregular() ? 0 : slope.step,
                                       std::floor(place.typical / kRecordFields), HomeOf(place));
    if (port == core::kLoad && neighbours == 1 && !records_.insert(record).second)
      return charge(1, 2);
    if (port == core::kLoad && neighbours > 1)
      return charge(std::max(lanes / neighbours, 1.0),
                    std::max(lanes / neighbours, 1.0) + std::log2(std::min(neighbours, lanes)));
    charge(lanes, (is_even ? 0.75 : 2) * lanes);
  }

  Value Load(const BufferLoad& load) {
    const Place where = Locate(load.buffer, load.indices);
    const Value& place = where.offset;
    const Var& data = load.buffer->data;
    Value value{{1, place.trend.loops},
                absl::HashOf(data, place.id, versions_[data]),
                false,
                load.buffer->dtype.bytes() == 1};
    if (computed_.insert(value.id).second) Access(load.buffer, where, core::kLoad);
    value.ready = place.is_index ? 0 : place.ready + core::kForwardingLatency;
    for (size_t depth = 1; depth < std::min<size_t>(frames_.size(), Trend::kMaxDepth); ++depth) {
      if (depth != lane_depth_ && frames_[depth].stores.contains(data))
        value.trend.loops |= uint64_t{1} << depth;
    }
    Frame& loop = frames_[Innermost()];
    if (const auto earlier = loop.stored.find({data.As<Variable>(), place.trend.typical});
        earlier != loop.stored.end()) {
      value.sources = earlier->second.sources;
      value.ready = earlier->second.ready;
    } else if (loop.stores.contains(data)) {
      value.sources = {{data, place.trend.typical,
                        place.trend.VariesWith(Innermost()) ? core::kForwardingLatency / 2 : 0}};
    }
    return value;
  }

  void VisitStore(const BufferStore& store) {
    Value value = Evaluate(store.value);
    const Place where = Locate(store.buffer, store.indices);
    const Value& element = where.offset;
    const Trend& place = element.trend;
    const Var& data = store.buffer->data;
    ++versions_[data];
    Access(store.buffer, where, core::kStore);
    if (IsVector(value.trend) && !IsVector(place)) {
      Charge(value.trend, store.value.type(), core::kShuffle, std::log2(Lanes()));
      Charge(value.trend, store.value.type(), core::kVector, std::log2(Lanes()));
    }

    Frame& loop = frames_[Innermost()];
    const double step = place.Along(Innermost()).step;
    double updates = 1;
    double copies = 1;
    for (size_t depth = Innermost() + 1; depth < frames_.size(); ++depth) {
      if (frames_[depth].kind == LoopKind::kUnrolled)
        (place.VariesWith(depth) ? copies : updates) *= frames_[depth].trips;
    }
    if (IsVector(place) && !place.VariesWith(Innermost()))
      loop.accumulators[absl::HashOf(data, element.id)] =
          copies * RegistersFor(store.buffer->dtype);
    for (const Source& source : value.sources) {
      if (source.data == data && place.typical - source.offset == step)
        loop.latency = std::max(loop.latency, weight_ * updates * source.latency);
    }
    // Unrolled updates of one element wait for each other.
    if (store.buffer->dtype.is_float()) value.ready += (updates - 1) * core::kFloatLatency;
    loop.chain = std::max(loop.chain, weight_ * value.ready);
    loop.stored[{data.As<Variable>(), place.typical}] = std::move(value);
  }

  // The result of an operation that takes `count` turns of a port.
  Value Operate(const Expr& expr, size_t kind, const std::vector<Value>& operands, Port port,
                double count, double latency) {
    Value result{.id = absl::HashOf(kind, expr.type().bits, expr.type().is_float())};
    for (const Value& operand : operands) {
      result.trend.loops |= operand.trend.loops;
      if (operand.trend.VariesWith(Innermost()) && count > 0)
        result.ready = std::max(result.ready, operand.ready + latency);
      result.id = absl::HashOf(result.id, operand.id);
      result.is_narrow &= operand.is_narrow && !expr.type().is_float();
      result.is_index &= operand.is_index && !expr.type().is_float();
      for (Source source : operand.sources) {
        source.latency += latency;
        const auto same = absl::c_find_if(result.sources, [&](const Source& other) {
          return other.data == source.data && other.offset == source.offset;
        });
        if (same == result.sources.end()) {
          result.sources.push_back(source);
        } else {
          same->latency = std::max(same->latency, source.latency);
        }
      }
    }
    if (port == core::kInteger && (expr.type().is_float() || IsVector(result.trend)))
      port = core::kVector;
    // A load spreads a word over the lanes by itself, but a byte needs a shuffle.
    for (const Value& operand : operands) {
      if (IsVector(result.trend) && !IsVector(operand.trend) && operand.is_narrow &&
          !operand.is_index && computed_.insert(absl::HashOf(operand.id, lane_depth_)).second)
        Charge(operand.trend, kInt16, core::kShuffle, 2);
    }
    if (computed_.insert(result.id).second)
      Charge(result.trend, result.is_narrow && expr.type().bits > 16 ? kInt16 : expr.type(), port,
             count);
    return result;
  }

  Value Arithmetic(const Expr& expr, BinaryOp op, const Value& a, const Value& b, bool is_float) {
    const auto operate = [&](Port port, double count, double latency) {
      return Operate(expr, static_cast<size_t>(op), {a, b}, port, count, latency);
    };
    const bool divides = op >= BinaryOp::kDiv && op <= BinaryOp::kFloorMod;
    if (is_float) {
      Value result = divides ? operate(core::kDivider, 1, core::kDividerLatency)
                             : operate(core::kVector, 1, core::kFloatLatency);
      result.is_index = false;
      return result;
    }
    const Trend trend = Trend::Of(op, a.trend, b.trend);
    const bool is_index = a.is_index && b.is_index;
    // Addresses and loop counters absorb most index arithmetic.
    const bool is_free = is_index || (expr.type() == kInt64 && !IsVector(trend));
    const auto* binary = expr.As<Binary>();
    const std::optional<int64_t> divisor = binary != nullptr ? AsInt(binary->b) : 1;
    Value result = !divides || (divisor && std::has_single_bit<uint64_t>(*divisor))
                       ? operate(core::kInteger, is_free ? 0 : 1, op == BinaryOp::kMul ? 3 : 1)
                   : divisor ? operate(core::kInteger, 5, core::kForwardingLatency)
                             : operate(core::kDivider,
                                       IsVector(trend) ? Lanes() / RegistersFor(expr.type()) : 1,
                                       core::kDividerLatency);
    if (is_index || (op != BinaryOp::kMin && op != BinaryOp::kMax)) result.trend = trend;
    return result;
  }

  Value EvaluateBinary(const Binary& binary, const Expr& expr) {
    const Value a = Evaluate(binary.a);
    const Binary* product = AsBinary(binary.b, BinaryOp::kMul);
    if (product != nullptr && expr.type().is_float() && binary.op <= BinaryOp::kSub &&
        binary.a.As<BufferLoad>() && !a.sources.empty()) {
      return Operate(expr, static_cast<size_t>(binary.op),
                     {a, Evaluate(product->a), Evaluate(product->b)}, core::kVector,
                     core::kPerCycle[core::kVector] / core::kMultiplyAddsPerCycle,
                     core::kFloatLatency);
    }
    return Arithmetic(expr, binary.op, a, Evaluate(binary.b), binary.a.type().is_float());
  }

  Value EvaluateCall(const Call& call, const Expr& expr) {
    if (call.callee == Intrinsic::kIfThenElse) {
      std::vector<Value> parts = {Evaluate(call.args[0])};
      const bool is_index = parts[0].is_index;
      // An arm that reads nothing is padding, and so is rare.
      if (is_index && IsPure(call.args[1]) != IsPure(call.args[2]))
        parts[0].trend.typical = IsPure(call.args[2]);
      Choose(Value(parts[0]), true, kTakenShare,
             [&](bool holds) { parts.push_back(Evaluate(call.args[holds ? 1 : 2])); });
      return is_index ? parts[1] : Operate(expr, 0, parts, core::kInteger, 0, 1);
    }
    const std::vector<Value> args = Map(call.args, [&](const Expr& arg) { return Evaluate(arg); });
    if (call.callee == Intrinsic::kLikely) return args[0];
    const size_t kind = absl::HashOf(call.callee);
    if (IsApproximated(call.callee)) {
      const size_t known = computed_.size();
      Value result =
          Operate(expr, kind, args, core::kVector, core::kFormulaOperations, core::kFormulaLatency);
      if (computed_.size() > known)
        frames_[HomeOf(result.trend)].stalls += weight_ * core::kFormulaStall;
      return result;
    }
    if (call.callee == Intrinsic::kSqrt)
      return Operate(expr, kind, args, core::kDivider, 1.5, core::kDividerLatency);
    return Operate(expr, kind, args, core::kInteger, 1,
                   expr.type().is_float() ? core::kFloatLatency : 1);
  }

  Value Evaluate(const Expr& expr) {
    if (const auto* load = expr.As<BufferLoad>()) return Load(*load);
    if (const auto* binary = expr.As<Binary>()) return EvaluateBinary(*binary, expr);
    if (const auto* call = expr.As<Call>()) return EvaluateCall(*call, expr);
    if (const auto* constant = expr.As<Constant>())
      return {{AsInt(expr).value_or(1) * 1.0}, absl::HashOf(constant->value.bits())};
    if (expr.As<Variable>()) {
      const auto found = values_.find(expr);
      return found != values_.end() ? found->second : Value{{sizes_.Of(expr)}, absl::HashOf(expr)};
    }
    if (const auto* cast = expr.As<Cast>()) {
      Value value = Evaluate(cast->value);
      if (cast->value.type().is_float() && cast->type.is_integer())
        return Operate(expr, 0, {value}, core::kVector, core::kSaturationOperations,
                       2 * core::kFloatLatency);
      if (!cast->type.is_float() && (value.is_index || !IsVector(value.trend))) return value;
      return Operate(expr, 0, {value}, core::kInteger, 1, 2);
    }
    if (const auto* choice = expr.As<Select>()) {
      const std::vector<Value> parts = {Evaluate(choice->condition), Evaluate(choice->if_true),
                                        Evaluate(choice->if_false)};
      return Operate(expr, 0, parts, core::kInteger, 1, 1);
    }
    if (const auto* let = expr.As<Let>()) {
      Bind(let->var, Evaluate(let->value));
      return Evaluate(let->body);
    }
    if (const auto* negation = expr.As<Not>()) {
      Value value = Evaluate(negation->value);
      value.trend.typical = value.trend.typical == 0;
      return value;
    }
    return {{1, ~uint64_t{0}}, ++last_id_, false};
  }

  const CpuDescription& cpu_;
  const TypicalSizes& sizes_;
  std::vector<Frame> frames_ = {Frame()};  // One for the whole, and then one for each open loop.
  size_t lane_depth_ = 0;                  // Of the open vector loop, or 0.
  double weight_ = 1;  // The share of the innermost loop's iterations that run the current code.
  std::vector<double> outer_weights_;
  absl::flat_hash_map<Expr, Value> values_;
  absl::flat_hash_map<Var, size_t> owners_;  // The depth at which each memory is allocated.
  absl::flat_hash_map<Var, int> versions_;
  absl::flat_hash_set<size_t> computed_;
  absl::flat_hash_set<size_t> records_;  // Those of which a field has been gathered.
  size_t last_id_ = 0;
};

}  // namespace

double EstimateCycles(const Stmt& stmt, const CpuDescription& cpu, const TypicalSizes& sizes) {
  return Estimator(cpu, sizes).Total(stmt);
}

}  // namespace tenon
