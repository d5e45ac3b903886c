#include "tenon/te/ops/testing.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "tenon/te/operation.h"
#include "tenon/te/to_prim_func.h"
#include "tenon/tests/support.h"

namespace tenon::te::ops {

void OperatorTest::Expect(const Tensors& inputs, const Tensor& result, std::string_view shape,
                          std::string_view loops, const Sizes& sizes) {
  ASSERT_EQ(MessageOf(result.status()), "ok");
  std::string params;
  std::string matches;
  const auto declare = [&](const std::string& name, std::string_view type) {
    const size_t bracket = type.find('[');
    absl::StrAppend(&params, name, "_handle: T.handle, ");
    absl::StrAppend(&matches, "\n", name, " = T.match_buffer(", name, "_handle, ",
                    type.substr(bracket), ", '", type.substr(0, bracket), "')");
  };
  for (const Tensor& input : inputs) declare(input.name(), Describe(*input.producer()));
  declare("Y", shape);
  std::vector<Arg> args(inputs.begin(), inputs.end());
  args.emplace_back(result);
  const std::string body = absl::StrCat("\nn = T.int64()", matches, "\n", loops);
  ExpectSameAs(absl::StrCat("def f(", params, "):", absl::StrReplaceAll(body, {{"\n", "\n    "}})),
               args, sizes);
}

std::string MistakeOf(const Tensor& tensor) {
  return std::string(absl::StripPrefix(MessageOf(tensor.status()), "error: stage "));
}

}  // namespace tenon::te::ops
