#ifndef TENON_ANALYSIS_ARITH_INEQUALITIES_H_
#define TENON_ANALYSIS_ARITH_INEQUALITIES_H_

#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tenon/analysis/arith/affine_form.h"

namespace tenon {

// Decides whether inequalities have no solution in the integers, by Fourier-Motzkin elimination. It
// remembers its answers, and counts its work.
class InequalitySolver {
 public:
  using Choice = std::pair<AffineForm, AffineForm>;

  // Whether no integers make every form at least 0, and one of each of the `choices` too, with each
  // atom taken as an independent unknown. Gives up, with false, after a fixed amount of work.
  bool AreContradictory(const std::vector<AffineForm>& nonnegative,
                        std::span<const Choice> choices = {});

  // Adds `work` to a budget that is capped at `most_saved`. Until the first call there is no
  // budget. A unit is about one row that is made or looked at.
  void Allow(int64_t work, int64_t most_saved);
  bool has_work_left() const { return work_left_ > 0; }

 private:
  absl::flat_hash_map<std::vector<int64_t>, bool> answers_;
  int64_t work_left_ = std::numeric_limits<int64_t>::max();
};

}  // namespace tenon

#endif  // TENON_ANALYSIS_ARITH_INEQUALITIES_H_
