#ifndef TENON_DRIVER_CLI_VALUES_H_
#define TENON_DRIVER_CLI_VALUES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/driver/call.h"
#include "tenon/ir/function.h"

namespace tenon::cli {

// What --in and --const give for a parameter: a .npy file, or a number if it has no dimensions.
absl::StatusOr<CallData::Item> ReadValue(const Param& param, const std::string& text);

// The position of the parameter that `flag` names. A buffer also answers to its handle's name.
absl::StatusOr<size_t> FindByName(const std::vector<Param>& params, std::string_view flag,
                                  const std::string& name);

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_VALUES_H_
