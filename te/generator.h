#ifndef TENON_TE_GENERATOR_H_
#define TENON_TE_GENERATOR_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon::te {

// The `defines` of a tenon_library, as its generator sees them.
class Defines {
 public:
  int64_t Int(const std::string& name, int64_t otherwise);
  std::string Text(const std::string& name, const std::string& otherwise);

 private:
  friend int RunGenerator(int argc, const char* const* argv,
                          absl::FunctionRef<absl::StatusOr<PrimFunc>(Defines&)> generate);

  std::map<std::string, std::string> values_;
  std::set<std::string> asked_;
  std::string problem_;
};

// The whole `main` of a generator for tenon_library. It takes -DNAME=VALUE arguments, prints the
// function as a script, and returns the exit status. A define that is not asked for is an error.
int RunGenerator(int argc, const char* const* argv,
                 absl::FunctionRef<absl::StatusOr<PrimFunc>(Defines&)> generate);

}  // namespace tenon::te

#endif  // TENON_TE_GENERATOR_H_
