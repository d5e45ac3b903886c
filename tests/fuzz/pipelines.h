#ifndef TENON_TESTS_FUZZ_PIPELINES_H_
#define TENON_TESTS_FUZZ_PIPELINES_H_

#include <string>

#include "tenon/tests/fuzz/choices.h"
#include "tenon/tests/fuzz/programs.h"

namespace tenon::fuzz {

// An output's element whose bound is at least this could legally be anything.
inline constexpr double kUnboundedError = 1e100;

// A program at real sizes, and a way to check it that does not need the interpreter.
struct Pipeline {
  Program program;
  // The same stages, with a further float64 output "E" + NAME for each float output NAME: how far
  // another order of the sums could move each element. Where that is 0, the bits must be the same.
  std::string bounding_script;
};

// From 3 to 15 stages of maps, products, convolutions, clamped stencils, concatenations, reductions
// and updates in place, on float32 or int32, over sizes in the hundreds that may be symbolic.
Pipeline RandomPipeline(Choices& choices);

}  // namespace tenon::fuzz

#endif  // TENON_TESTS_FUZZ_PIPELINES_H_
