#include "tenon/transforms/program/grouping.h"

#include <optional>
#include <ranges>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/transforms/autoschedule/common/nest.h"

namespace tenon {
namespace {

// A longer kernel leaves more stages to fuse, but each step of a schedule takes time in proportion
// to the size of its kernel.
constexpr size_t kMaxStatements = 32;

// What a statement's inputs have come through.
struct Ancestry {
  bool is_epilogue = false;  // Elementwise, on a product's result or on another epilogue's.
  bool is_normalized =
      false;  // It follows a reduction such as a softmax's, with no product between.
};

std::vector<Ancestry> AncestriesOf(const std::vector<Statement>& statements) {
  std::vector<Ancestry> ancestries(statements.size());
  absl::flat_hash_map<Buffer, size_t> writers;
  for (size_t n = 0; n < statements.size(); ++n) {
    const Statement& statement = statements[n];
    for (const Buffer& buffer : statement.buffers) {
      const auto found = writers.find(buffer);
      if (found == writers.end() || statement.is_product) continue;
      const Statement& writer = statements[found->second];
      const Ancestry& earlier = ancestries[found->second];
      if (writer.is_constant) continue;
      ancestries[n].is_epilogue |= !statement.is_reduction &&
                                   absl::c_linear_search(statement.mapped, buffer) &&
                                   (writer.is_product || earlier.is_epilogue);
      ancestries[n].is_normalized |=
          earlier.is_normalized || (writer.is_reduction && !writer.is_product);
    }
    for (const Buffer& buffer : statement.writes) writers[buffer] = n;
  }
  return ancestries;
}

double ElementsOf(const Buffer& buffer) {
  return autoschedule::GuessBytes(buffer) / buffer->dtype.bytes();
}

// Works from the last statement back, so that all the users of a result have their kernels already.
class Grouper {
 public:
  explicit Grouper(const Dataflow& flow)
      : flow_(flow),
        ancestries_(AncestriesOf(flow.statements)),
        group_of_(flow.statements.size()) {}

  std::vector<std::vector<size_t>> Run() {
    for (size_t n = flow_.statements.size(); n-- > 0;) {
      const std::optional<size_t> users = GroupOfUsers(n);
      const bool joins =
          users && CanWaitFor(n, *users) && !DelaysACheck(n, *users) && Admit(n, groups_[*users]);
      if (!joins) groups_.emplace_back();
      group_of_[n] = joins ? *users : groups_.size() - 1;
      Add(n, groups_[group_of_[n]]);
      if (WritesAState(flow_.statements[n])) next_write_of_state_ = n;
    }
    return Map(std::views::reverse(groups_), [](const Group& group) {
      return std::vector(group.members.rbegin(), group.members.rend());
    });
  }

 private:
  struct Group {
    std::vector<size_t> members;  // The last first.
    std::vector<size_t> products;
    bool has_partial_sums = false;  // Of its product, with which they count as one.
    double scores =
        0;  // The elements of the normalized operand of its product, if it has taken that in.
  };

  struct Use {
    size_t statement;
    Buffer buffer;
  };

  // What the statements after the current one do with some memory, up to the first that writes it.
  struct LaterUses {
    std::vector<Use> all;
    std::optional<size_t> writer;
  };

  LaterUses& LaterUsesOf(const Buffer& buffer) {
    const auto view = flow_.views.find(buffer);
    return later_[view != flow_.views.end() ? view->second.base : buffer];
  }

  // Null unless they are in one group. A kernel takes two names for two pieces of memory, so a use
  // through a view keeps its statement apart.
  std::optional<size_t> GroupOfUsers(size_t n) {
    std::optional<size_t> group;
    for (const Buffer& buffer : flow_.statements[n].writes) {
      for (const Use& use : LaterUsesOf(buffer).all) {
        if (use.buffer != buffer ||
            group.value_or(group_of_[use.statement]) != group_of_[use.statement])
          return std::nullopt;
        group = group_of_[use.statement];
      }
    }
    return group;
  }

  // Whether the statement's inputs still hold their values when the group runs.
  bool CanWaitFor(size_t n, size_t group) {
    return !flow_.statements[n].calls_c &&
           absl::c_all_of(flow_.statements[n].buffers, [&](const Buffer& buffer) {
             const std::optional<size_t> writer = LaterUsesOf(buffer).writer;
             return !writer || group_of_[*writer] == group || *writer > groups_[group].members[0];
           });
  }

  bool WritesAState(const Statement& statement) const {
    return absl::c_any_of(flow_.func.params, [&](const Param& param) {
      return statement.Writes(param.buffer) && IsState(flow_.func, param);
    });
  }

  // An assertion must fail before any state that follows it is written.
  bool DelaysACheck(size_t n, size_t group) const {
    return next_write_of_state_ < groups_[group].members[0] &&
           Contains<Assert>(flow_.statements[n].stmt);
  }

  // Whether the group's product only scales this one's results and adds them up, as for weights
  // that are quantized in blocks. Those results are too many to store.
  bool IsPartialSum(size_t n, const Group& group) const {
    const Statement& statement = flow_.statements[n];
    return statement.is_product && !group.products.empty() && !group.has_partial_sums &&
           absl::c_linear_search(flow_.statements[group.products.back()].summed,
                                 statement.writes[0]);
  }

  bool Admit(size_t n, Group& group) {
    const Statement& statement = flow_.statements[n];
    if ((group.members.size() >= kMaxStatements && !IsPartialSum(n, group)) ||
        statement.is_constant != flow_.statements[group.members[0]].is_constant)
      return false;
    if (IsPartialSum(n, group)) return true;
    if (group.products.empty() || !(statement.is_product || ancestries_[n].is_epilogue))
      return true;
    if (group.products.size() > 1) return false;
    // A second product pays if what passes between the two is larger than all else that they touch.
    const Buffer& result = statement.writes[0];
    if (group.scores > 0) return ElementsOf(result) >= group.scores;
    const std::vector<Buffer>& operands = flow_.statements[group.products[0]].buffers;
    const auto is_smaller = [&](const Buffer& other) {
      return ElementsOf(other) < ElementsOf(result);
    };
    if (!ancestries_[n].is_normalized ||
        absl::c_count_if(operands, is_smaller) + 1 < std::ssize(operands))
      return false;
    group.scores = ElementsOf(result);
    return true;
  }

  void Add(size_t n, Group& group) {
    const Statement& statement = flow_.statements[n];
    group.members.push_back(n);
    if (IsPartialSum(n, group)) {
      group.has_partial_sums = true;
    } else if (statement.is_product) {
      group.products.push_back(n);
    }
    for (const Buffer& buffer : statement.writes) LaterUsesOf(buffer) = {{}, n};
    for (const Buffer& buffer : statement.buffers) LaterUsesOf(buffer).all.push_back({n, buffer});
  }

  const Dataflow& flow_;
  std::vector<Ancestry> ancestries_;
  std::vector<size_t> group_of_;
  std::vector<Group> groups_;
  size_t next_write_of_state_ = flow_.statements.size();
  absl::flat_hash_map<Buffer, LaterUses> later_;
};

}  // namespace

std::vector<std::vector<size_t>> GroupStatements(const Dataflow& flow) {
  return Grouper(flow).Run();
}

}  // namespace tenon
