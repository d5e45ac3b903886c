#include "tenon/ir/script/values/suggestion.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace tenon::script {
namespace {

constexpr size_t kLongestWord = 64;

// Swapping two neighbours is one edit, and changing a letter's case is none.
size_t EditsBetween(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return absl::ascii_tolower(a[i - 1]) == absl::ascii_tolower(b[j - 1]);
  };
  std::array<std::array<uint8_t, kLongestWord + 1>, kLongestWord + 1> edits;
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      edits[i][j] = i == 0 || j == 0 ? i + j
                                     : std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1,
                                                 edits[i - 1][j - 1] + !same(i, j)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        edits[i][j] = std::min<int>(edits[i][j], edits[i - 2][j - 2] + 1);
    }
  }
  return edits[a.size()][b.size()];
}

}  // namespace

std::string DidYouMean(std::string_view word, const std::vector<std::string_view>& candidates) {
  // A namespace that both share makes them no more alike.
  const size_t letters = word.size() - (word.rfind('.') + 1);
  std::pair<size_t, std::string_view> best{letters / 3 + 1, ""};
  for (const std::string_view candidate : candidates) {
    if (std::max(word.size(), candidate.size()) <= kLongestWord && candidate != word)
      best = std::min(best, {EditsBetween(word, candidate), candidate});
  }
  return best.second.empty() ? "" : absl::StrCat("did you mean '", best.second, "'?");
}

}  // namespace tenon::script
