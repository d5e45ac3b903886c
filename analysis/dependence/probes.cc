#include "tenon/analysis/dependence/probes.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/ir/build.h"
#include "tenon/ir/visit.h"

namespace tenon {

Stmt Probes::Make(std::vector<Expr> values, const Expr& guard) {
  const Buffer buffer({.name = "probe",
                       .dtype = kBool,
                       .shape = std::vector(values.size(), Index(1)),
                       .data = data_,
                       .is_view = true});
  numbers_.emplace(buffer, numbers_.size());
  const Stmt store = StoreTo(buffer, std::move(values), BoolConstant(true));
  return guard ? Stmt(If{guard, store}) : store;
}

std::vector<Access> Probes::Locate(const Stmt& root) const {
  std::vector<Access> sites(numbers_.size());
  for (Access& access : FindAccesses(root)) {
    if (access.data == data_) sites[numbers_.at(access.buffer)] = std::move(access);
  }
  return sites;
}

bool IsExactlyKnown(const Access& access) {
  return access.conditions_are_complete && ArePure(access.indices) &&
         absl::c_all_of(access.loops, HasPureRange);
}

}  // namespace tenon
