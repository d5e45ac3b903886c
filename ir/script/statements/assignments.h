#ifndef TENON_IR_SCRIPT_STATEMENTS_ASSIGNMENTS_H_
#define TENON_IR_SCRIPT_STATEMENTS_ASSIGNMENTS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/statements/body_builder.h"
#include "tenon/ir/script/values/evaluator.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/stmt.h"

namespace tenon::script {

// In the Python dialect, the types of the variables that have turned out to need a wider one than
// their first value has. They go by where they are defined in the source.
using WiderTypes = std::map<uint32_t, DataType>;

// Reads a kernel's assignments. A scalar that is assigned again, as tirx allows, becomes a "cell":
// a buffer with one element.
class Assignments {
 public:
  // If it changes `wider_types`, the function must be read again.
  Assignments(BodyBuilder& builder, WiderTypes& wider_types)
      : builder_(builder), evaluator_(builder.evaluator()), wider_types_(wider_types) {}

  // Takes note of the assignments in a function's or a macro's body, before it is read.
  void Survey(const Syntax& body);

  // `value` is none for a declaration. What the statement defines lasts to `scope_end`.
  absl::Status Assign(const Syntax& stmt, Value value, const char* scope_end);

  // Refuses `while i < n: i = i + 1` where that would make a new `i`, and never end.
  absl::Status CheckProgress(const Syntax& loop);

 private:
  struct Annotation {
    std::optional<VarDeclaration> declared;
    bool is_let = false;
  };

  // The names that `body` assigns, itself or through a macro.
  const std::vector<const Syntax*>& ChangedIn(const Syntax& body);
  const Syntax* MacroNamed(const Syntax& name);
  absl::StatusOr<Annotation> ReadAnnotation(const Syntax& annotation);
  absl::Status AssignName(const Syntax& name, const Value& value, const Annotation& annotation,
                          const char* scope_end);
  absl::Status DefineObject(const Syntax& name, const Value& value);
  absl::Status DefineCell(const Syntax& name, DataType type, const Value& value);
  absl::Status Store(const Value& place, const Value& value);
  bool IsCell(const std::string& name);
  bool IsAssignedBetween(const std::string& name, const char* after, const char* before) const;
  absl::Status CannotChange(const Syntax& name) const;

  BodyBuilder& builder_;
  Evaluator& evaluator_;
  WiderTypes& wider_types_;
  absl::flat_hash_set<uint32_t> inferred_cells_;  // Where those are defined that may be widened.
  absl::flat_hash_set<const Syntax*> surveyed_;
  absl::flat_hash_map<std::string, const Syntax*> local_macros_;
  std::map<const Syntax*, std::vector<const Syntax*>> changed_;
  int depth_ = 0;
  // Where each name is the target of an assignment.
  absl::flat_hash_map<std::string, std::set<const char*>> targets_;
};

// The type that an annotation such as `T.int32` or `T.handle("float32")` gives.
absl::StatusOr<VarDeclaration> ToDeclaration(const Value& annotation);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_STATEMENTS_ASSIGNMENTS_H_
