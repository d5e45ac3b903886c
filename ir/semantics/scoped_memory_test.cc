#include "tenon/ir/semantics/scoped_memory.h"

#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(ScopedMemoryTest, MovesWhatOnlyKernelsUse) {
  const PrimFunc func = GpuFunc(R"(
def f(A: T.Buffer(4)):
    Tile = T.alloc_buffer((4,), scope="shared")
    Own = T.alloc_buffer((), scope="local")
    Both = T.alloc_buffer((), scope="local")
    Both[()] = 1
    for t in threads(2):
        for v in T.thread_binding(2, "vthread"):
            Own[()] = Both[()]
            Tile[t * 2 + v] = Own[()]
)");
  const ScopedMemory memory = ScopedMemory::Find(func.body);
  ASSERT_EQ(memory.ordinary.size(), 1);
  EXPECT_EQ(memory.ordinary[0]->name, "Both");
  EXPECT_EQ(
      MemoryDescribedBy(Seq(memory.kernel_definitions.at(LoopNamed(func, "t").As<For>()))).name(),
      "Tile");
  EXPECT_EQ(
      MemoryDescribedBy(Seq(memory.virtual_definitions.at(LoopNamed(func, "v").As<For>()))).name(),
      "Own");
}

}  // namespace
}  // namespace tenon
