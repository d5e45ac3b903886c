#ifndef TENON_IR_SCRIPT_VALUES_SUGGESTION_H_
#define TENON_IR_SCRIPT_VALUES_SUGGESTION_H_

#include <string>
#include <string_view>
#include <vector>

namespace tenon::script {

// A hint that names the candidate nearest to `word`, or nothing if none is near.
std::string DidYouMean(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_SUGGESTION_H_
