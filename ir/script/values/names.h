#ifndef TENON_IR_SCRIPT_VALUES_NAMES_H_
#define TENON_IR_SCRIPT_VALUES_NAMES_H_

#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "tenon/ir/script/values/value.h"

namespace tenon::script {

struct Scope {
  Scope* outer = nullptr;
  absl::flat_hash_map<std::string, Value> values;
  bool is_captured = false;
};

// What each name of a script stands for. The outermost scope is the module's.
class Names {
 public:
  Names();

  // Opens a scope inside `outer`, or inside the present one, for as long as it lives.
  class Inner {
   public:
    explicit Inner(Names& names, Scope* outer = nullptr);
    Inner(const Inner&) = delete;
    ~Inner();

   private:
    Names& names_;
    Scope* previous_;
    std::list<Scope>::iterator scope_;
  };

  // The present scope, which then lasts as long as this object does.
  Scope* Capture();

  void Bind(const std::string& name, Value value);
  void BindImport(const std::string& name, std::string_view path);
  // Makes it an error to use the name's present binding again, unless that is the module's.
  void Invalidate(const std::string& name, const absl::Status& reason);

  // Null if it is not bound. Valid until the next Bind.
  const Value* Find(const std::string& name) const;
  // The same, where the script uses the value.
  const Value* Read(const std::string& name);
  bool IsBoundInInnermostScope(const std::string& name) const {
    return present_->values.contains(name);
  }
  bool WasReadFromModule(const std::string& name) const { return read_.contains(name); }
  std::vector<std::string_view> Visible() const;

 private:
  std::list<Scope> scopes_;
  Scope* present_;
  absl::flat_hash_set<std::string> read_;
};

// The one name by which the reader knows something imported, whatever the dialect calls it. The
// script's namespace is "T".
std::string CanonicalPath(std::string path);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_NAMES_H_
