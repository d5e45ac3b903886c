#include "tenon/te/te.h"

namespace te = tenon::te;

int main(int argc, char** argv) {
  return te::RunGenerator(argc, argv, [](te::Defines& defines) {
    const te::Tensor a = te::Placeholder({3}, "A");
    const int64_t by = defines.Int("BY", 1);
    return te::Lower({a, te::Compute({3}, [&](const te::Value& i) { return a(i) + by; }, "B")});
  });
}
