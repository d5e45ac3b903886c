#ifndef TENON_TESTS_FUZZ_PROGRAMS_H_
#define TENON_TESTS_FUZZ_PROGRAMS_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "tenon/tests/fuzz/choices.h"

namespace tenon::fuzz {

// A valid script, and the values to give its symbolic sizes.
struct Program {
  // Such as " --in n=3".
  std::string SizeFlags() const {
    std::string flags;
    for (const auto& [name, value] : sizes) absl::StrAppend(&flags, " --in ", name, "=", value);
    return flags;
  }

  std::string script;
  std::map<std::string, int64_t> sizes;
};

// A few stages of maps, stencils, gathers, reductions, scans and updates in place, of any type,
// over sizes that may be symbolic or empty.
Program RandomProgram(Choices& choices);

}  // namespace tenon::fuzz

#endif  // TENON_TESTS_FUZZ_PROGRAMS_H_
