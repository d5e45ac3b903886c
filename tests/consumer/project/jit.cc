#include <cstdint>
#include <iostream>
#include <thread>

#include "tenon/driver/compile.h"
#include "tenon/driver/read_script.h"
#include "tenon/te/te.h"

namespace {

namespace te = tenon::te;

float LastOfThree(const tenon::PrimFunc& func) {
  const tenon::Kernel kernel = tenon::Compile(func, tenon::HostOptions().value()).value();
  float values[3] = {};
  int64_t shape[] = {3};
  DLTensor tensor = {values, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, shape};
  const tenon::Argument arguments[] = {&tensor};
  return kernel.Run(arguments).ok() ? values[2] : -1;
}

}  // namespace

int main() {
  float from_text = 0;
  std::thread other([&] {
    const char* text = "@T.prim_func\ndef f(A: T.Buffer(3)):\n  for i in range(3): A[i] = i + 5";
    from_text = LastOfThree(tenon::ReadScript(text).value().functions[0]);
  });
  const te::Tensor halves = te::Compute({3}, [](const te::Value& i) { return i * 0.5F; }, "Halves");
  const float from_formula = LastOfThree(te::Lower({halves}).value());
  other.join();
  std::cout << "The JIT gives " << from_text << " and " << from_formula << "\n";
  return from_text == 7 && from_formula == 1 ? 0 : 1;
}
