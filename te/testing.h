#ifndef TENON_TE_TESTING_H_
#define TENON_TE_TESTING_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/te/schedule.h"
#include "tenon/te/tensor.h"
#include "tenon/te/to_prim_func.h"
#include "tenon/te/value.h"
#include "tenon/tests/backends.h"

namespace tenon::te {

// What the tests of tensor expressions share. Each kernel runs on the CPU and on Vulkan, between
// guard bands, with every pass's result checked.
class TeTest : public testing::Test {
 protected:
  // The values that all symbolic sizes take in turn.
  using Sizes = std::vector<int64_t>;

  // Compares with the interpreter's run of the graph with no schedule.
  void ExpectSameAsUnscheduled(const Schedule& schedule, const std::vector<Arg>& args,
                               const Sizes& sizes = {0, 1, 13});
  // Compares with the interpreter's run of a script that has the same arguments.
  void ExpectSameAs(std::string_view script, const std::vector<Arg>& args,
                    const Sizes& sizes = {0, 1, 13});
  void ExpectAgreement(const PrimFunc& expected, const PrimFunc& actual, const Sizes& sizes);

  Backends backends_;
};

// The function's loops on a CPU once its buffers have their sizes, as BodyOf prints them. Or the
// error.
std::string LoopsOf(const Schedule& schedule, const std::vector<Arg>& args);
// The outputs' values in the interpreter, for a graph with no inputs. Or the error.
std::string ValuesOf(const std::vector<Arg>& args);
// A tensor of these values, in row-major order.
Tensor Constants(const Shape& shape, const Values& values);

}  // namespace tenon::te

#endif  // TENON_TE_TESTING_H_
