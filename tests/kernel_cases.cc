#include "tenon/tests/kernel_cases.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tenon/driver/read_script.h"
#include "tenon/support/files.h"
#include "tenon/tests/support.h"

namespace tenon {

std::vector<KernelCase> KernelCases() {
  const Definitions product = {{"M", "7"}, {"N", "19"}, {"K", "13"}};
  const Definitions rows = {{"M", "5"}, {"N", "45"}};
  return {
      {"attention", {{"H", "2"}, {"L", "7"}, {"D", "5"}}},
      {"blur", {{"H", "5"}, {"W", "19"}}},
      {"conv2d", {{"S", "5"}, {"CI", "3"}, {"CO", "7"}}},
      {"dense_gelu", product},
      {"depthwise", {{"S", "11"}, {"C", "3"}}},
      {"gemv", {{"N", "7"}, {"K", "45"}}},
      {"gemv_q4", {{"N", "3"}, {"K", "96"}}},
      {"layer_norm", rows},
      {"matmul", product},
      {"matmul_dynamic", {{"N", "9"}, {"K", "13"}}},
      {"matmul_f16", product},
      {"matmul_i8", product},
      {"softmax", rows},
      {"transpose", rows},
      {"batch_matmul", {{"L", "3"}, {"M", "5"}, {"N", "9"}, {"K", "7"}}},
      {"column_variance", rows},
      {"conv2d_nhwc", {{"S", "3"}, {"CI", "3"}, {"CO", "7"}}},
      {"distances", {{"M", "7"}, {"N", "19"}, {"D", "13"}}},
      {"gram", product},
      {"max_pool", {{"S", "11"}, {"C", "3"}}},
      {"min_plus", {{"N", "11"}}},
      {"rms_norm", rows},
      {"swiglu", rows},
      {"vector_matrix", {{"N", "45"}, {"K", "7"}}},
  };
}

PrimFunc ReadKernel(const std::string& kernel, const Definitions& sizes) {
  const std::string path = absl::StrCat("benchmarks/kernels/", kernel, ".tir");
  return Must(ReadScript(Must(ReadFile(path, kMaxScriptBytes)), path, sizes)).functions[0];
}

}  // namespace tenon
