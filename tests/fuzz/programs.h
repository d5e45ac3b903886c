#ifndef TENON_TESTS_FUZZ_PROGRAMS_H_
#define TENON_TESTS_FUZZ_PROGRAMS_H_

#include <cstdint>
#include <map>
#include <string>

#include "tenon/tests/fuzz/choices.h"

namespace tenon::fuzz {

// A valid script, and the values to give its symbolic sizes.
struct Program {
  std::string script;
  std::map<std::string, int64_t> sizes;
};

// A few stages of maps, stencils, gathers, reductions, scans and updates in place, of any type,
// over sizes that may be symbolic or empty.
Program RandomProgram(Choices& choices);

}  // namespace tenon::fuzz

#endif  // TENON_TESTS_FUZZ_PROGRAMS_H_
