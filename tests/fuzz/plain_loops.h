#ifndef TENON_TESTS_FUZZ_PLAIN_LOOPS_H_
#define TENON_TESTS_FUZZ_PLAIN_LOOPS_H_

#include <string>

#include "tenon/tests/fuzz/choices.h"

namespace tenon::fuzz {

// A script of loops as people write them, with scalar accumulators, branches, searches, scatters,
// recurrences and whiles. It is long enough for vectors, and all integers, so that any correct
// compilation gives the interpreter's very results.
std::string RandomPlainLoops(Choices& choices);

}  // namespace tenon::fuzz

#endif  // TENON_TESTS_FUZZ_PLAIN_LOOPS_H_
