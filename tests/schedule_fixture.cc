#include "tenon/tests/schedule_fixture.h"

#include "tenon/transforms/schedule/schedule_text.h"

namespace tenon {

ScheduleFixture::ScheduleFixture()
    : original_(WideFunc(R"(
def f(a: T.handle, w: T.handle, D: T.Buffer((7, 9))):
    n = T.int64()
    A = T.match_buffer(a, (7, n))
    W = T.match_buffer(w, (n, 10), "float16")
    B = T.alloc_buffer((7, n))
    C = T.alloc_buffer((7, 10))
    for p, q in T.grid(7, n):
        B[p, q] = A[p, q] * 2
    for i, j in T.grid(7, 10):
        C[i, j] = 0
        for k in range(n):
            C[i, j] += B[i, k] * T.float32(W[k, j])
    for y, x in T.grid(7, 9):
        D[y, x] = C[y, x] + C[y, x + 1]
)")),
      schedule_(original_) {}

std::string ScheduleFixture::Try(std::string_view steps) {
  return MessageOf(ApplyScheduleText(steps, "test.schedule", schedule_));
}

void ScheduleFixture::Use(std::string_view script, bool strict_fp) {
  TearDown();
  original_ = WideFunc(script);
  schedule_ = Schedule(original_, strict_fp);
}

}  // namespace tenon
