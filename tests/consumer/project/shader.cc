#include <iostream>

#include "tenon/codegen/spirv/codegen.h"
#include "tenon/ir/build.h"
#include "tenon/ir/function.h"

int main() {
  const auto number = [](int value) { return tenon::IntConstant(tenon::kInt32, value); };
  const tenon::Buffer a({.name = "A", .dtype = tenon::kInt32, .shape = {number(64)}});
  const tenon::Var i("i", tenon::kInt32);
  const tenon::Stmt body(tenon::For{i, number(0), number(64),
                                    tenon::Stmt(tenon::BufferStore{a, {i}, i}),
                                    tenon::LoopKind::kThreadBound, "threadIdx.x"});
  const tenon::PrimFunc iota = {
      .name = "iota", .params = {{tenon::Var("a", tenon::kHandle), a}}, .body = body};
  const tenon::Shader shader = tenon::GenerateShader(iota, {}).value();
  std::cout << "The shader has " << shader->word_count << " words\n";
  return shader->words[0] == 0x07230203 && shader->workgroup_size[0] == 64 ? 0 : 1;
}
