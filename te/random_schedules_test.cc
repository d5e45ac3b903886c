#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/script/printer.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/lower.h"
#include "tenon/te/reduction.h"
#include "tenon/te/schedule.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"
#include "tenon/te/to_prim_func.h"
#include "tenon/te/value.h"
#include "tenon/tests/fuzz/choices.h"
#include "tenon/tests/support.h"

namespace tenon::te {
namespace {

// Random stage schedules on random graphs. For a longer run, set TENON_TE_SEEDS to a number.

using fuzz::Choices;

// A few stages of two dimensions, each of which reads the one before it.
class RandomGraph {
 public:
  explicit RandomGraph(Choices& choices) : choices_(choices) {
    const DataType type = choices.From({kFloat32, kInt32});
    const Value rows = choices.OneIn(2) ? Size("n") : Value(1 + choices.Below(9));
    input = Placeholder({rows, 5 + choices.Below(12)}, type, "X");
    for (int count = 1 + choices.Below(4); count > 0; --count)
      stages.push_back(
          Add(stages.empty() ? input : stages.back(), absl::StrCat("S", stages.size())));
  }

  Tensor input;
  std::vector<Tensor> stages;

 private:
  Tensor Add(const Tensor& x, const std::string& name) {
    const Value rows = x.shape()[0];
    const int64_t columns = *AsInt(x.shape()[1].expr());
    const Axis k = ReduceAxis(columns);
    const int64_t width = std::min<int64_t>(columns, 1 + choices_.Below(3));
    const Axis tap = ReduceAxis(width, "tap");
    const Value stride = 1 + choices_.Below(2);
    switch (choices_.Below(7)) {
      case 0:
        return Compute(x.shape(), [&](auto i, auto j) { return x(i, j) * 3 + input(i, 0); }, name);
      case 1:
        return Compute(
            x.shape(),
            [&](auto i, auto j) {
              return IfThenElse(i > 0, x(i - 1, j), 1) - x(i, columns - 1 - j);
            },
            name);
      case 2:
        return Compute(
            {rows, (columns - width) / stride + 1},
            [&](auto i, auto j) { return ReduceMax(x(i, j * stride + tap), tap); }, name);
      case 3:
        return Compute(
            {rows, 2 + choices_.Below(9)},
            [&](auto i, auto j) { return Sum(x(i, k) * Cast(x.dtype(), (j + k) % 3), k); }, name);
      case 4:
        return Compute(
            x.shape(),
            [&](auto i, auto j) { return Sum(x(i, k), {k, tap}).Where(k <= j + tap).Init(2); },
            name);
      case 5:
        return Compute<2>(
            {rows, 3}, [&](auto i, auto j) { return ArgMin(x(i, k) + Cast(x.dtype(), j), k); },
            name)[1];
      default:
        return Compute<2>(
            x.shape(), [&](auto i, auto j) { return Values{x(i, j) + 1, x(i, j / 2) * 2}; },
            name)[choices_.Below(2)];
    }
  }

  Choices& choices_;
};

// Takes one step, on a stage that it picks or adds.
void TakeStep(Choices& choices, Schedule& s, std::vector<Tensor>& stages, const Tensor& input) {
  const size_t position = choices.Below(stages.size());
  const Tensor tensor = stages[position];
  const Tensor consumer = stages[std::min(position + 1 + choices.OneIn(4), stages.size() - 1)];
  const Tensor producer = position == 0 ? input : stages[position - 1];
  Stage stage = s[tensor];
  const Axes loops = stage.loops();
  const size_t depth = choices.Below(loops.size());
  const Axis& loop = loops[depth];
  const int factor = 2 + choices.Below(4);
  const auto add = [&](const Tensor& added) { stages.insert(stages.begin() + position, added); };
  const std::function<void()> steps[] = {
      [&] { stage.Split(loop, factor); },
      [&] { stage.SplitInto(loop, factor); },
      [&] { stage.Fuse({loop, loops[(depth + 1) % loops.size()]}); },
      [&] { stage.Reorder({loops.back(), loop}); },
      [&] { stage.Parallel(loop); },
      [&] { stage.Vectorize(stage.Split(loops.back(), factor)[1]); },
      [&] { stage.Unroll(stage.Split(loop, factor)[1]); },
      [&] {
        stage.Bind(loops.front(), "blockIdx.x").Bind(stage.Split(loop, factor)[1], "threadIdx.x");
      },
      [&] { stage.ComputeAt(s[consumer], choices.From(s[consumer].loops())); },
      [&] {
        stage.ComputeAt(s[consumer], choices.From(s[consumer].loops()))
            .SetScope(choices.From({"local", "shared"}));
      },
      [&] { stage.ComputeAt(s[consumer], choices.From(s[consumer].loops())).RollingBuffer(); },
      [&] { stage.ComputeInline(); },
      [&] { stage.DoubleBuffer(); },
      [&] { stage.StorageAlign(stage.axes()[0], factor, 1); },
      [&] { stage.Prefetch(producer, loop, factor); },
      [&] { stage.Pragma(loop, "auto_unroll_max_step", 8); },
      [&] { add(s.CacheRead(producer, choices.From({"local", "shared"}), tensor)); },
      [&] { add(s.CacheWrite(tensor, "local")); },
      [&] {
        add(s.RFactor(tensor, stage.Split(loops.back(), factor)[choices.Below(2)],
                      choices.Below(3)));
      },
  };
  choices.From(steps)();
}

Schedule Scheduled(const RandomGraph& graph, const std::vector<uint64_t>& steps) {
  Schedule schedule;
  std::vector<Tensor> stages = graph.stages;
  for (const uint64_t step : steps) {
    Choices choices(Choices::FromSeed(step));
    TakeStep(choices, schedule, stages, graph.input);
  }
  return schedule;
}

using RandomSchedulesTest = TeTest;

TEST_F(RandomSchedulesTest, AnAcceptedScheduleKeepsTheResult) {
  constexpr int kStepsPerSeed = 14;
  const char* wanted = std::getenv("TENON_TE_SEEDS");
  int seeds = 0;
  ASSERT_TRUE(absl::SimpleAtoi(wanted != nullptr ? wanted : "60", &seeds));
  int accepted = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    Choices choices(Choices::FromSeed(seed));
    const RandomGraph graph(choices);
    const std::vector<Arg> args = {graph.input, graph.stages.back()};
    std::vector<uint64_t> steps;
    for (int i = 0; i < kStepsPerSeed; ++i) {
      steps.push_back(choices.Below(1 << 30));
      const absl::Status status = Lower(Scheduled(graph, steps), args).status();
      if (status.ok()) continue;
      EXPECT_THAT(MessageOf(status), testing::StartsWith("error: stage '")) << "seed " << seed;
      steps.pop_back();
    }
    accepted += steps.size();
    const Schedule schedule = Scheduled(graph, steps);
    SCOPED_TRACE(absl::StrCat("seed ", seed, "\n", ToScript(Must(Lower(schedule, args)))));
    ExpectSameAsUnscheduled(schedule, args, {0, 1, 7});
  }
  // Refusing everything would pass too.
  EXPECT_GT(accepted, seeds * kStepsPerSeed / 3);
}

}  // namespace
}  // namespace tenon::te
