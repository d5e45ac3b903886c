#include "tenon/support/check.h"

#include <stdexcept>
#include <string>

namespace tenon {

void FailInvariant(std::string_view what) { throw std::logic_error(std::string(what)); }

}  // namespace tenon
