#ifndef TENON_IR_SCRIPT_VALUES_CONSTANTS_H_
#define TENON_IR_SCRIPT_VALUES_CONSTANTS_H_

#include <map>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/values/evaluator.h"
#include "tenon/ir/script/values/value.h"

namespace tenon::script {

// Follows what the Python around the kernels does to names, without running it. A value that
// cannot be worked out is kept as its error, which counts only if a kernel uses the name.
class Constants {
 public:
  // `definitions` override every assignment to their names.
  Constants(Evaluator& evaluator, const std::map<std::string, std::string>& definitions);

  void Assign(const Syntax& target, const absl::StatusOr<Value>& value);
  // Whatever a statement that is not run might have changed must not be used with its old value.
  void Forget(const Syntax& stmt, const absl::Status& reason);
  // Binds the parameters of a function that makes kernels, from `call` if it is not null.
  void BindParameters(const Syntax& definition, const Arguments* call);

  // A NotFound error for a definition that nothing has used.
  absl::Status CheckAllUsed() const;

 private:
  Evaluator& evaluator_;
  std::map<std::string, Value> definitions_;
  absl::flat_hash_set<std::string> overridden_;
};

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_CONSTANTS_H_
