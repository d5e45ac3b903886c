#include "tenon/tests/large_scripts.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace tenon {
namespace {

// `pattern` for each number in turn, with that as $0 and the next as $1.
std::string Repeated(int first, int end, std::string_view pattern) {
  std::string text;
  for (int n = first; n < end; ++n) absl::SubstituteAndAppend(&text, pattern, n, n + 1);
  return text;
}

std::string Script(std::string_view parameters, std::string_view body) {
  return absl::StrCat("@T.prim_func\ndef f(", parameters, "):\n", body);
}

std::string StencilChain(int stages, std::string_view stage) {
  return Script(absl::Substitute("X0: T.Buffer((SIDE, SIDE)), X$0: T.Buffer((SIDE, SIDE))", stages),
                Repeated(1, stages, "    X$0 = T.alloc_buffer((SIDE, SIDE))\n") +
                    Repeated(0, stages, stage))
      .insert(0, "SIDE = 512\n");
}

std::string StartOf(int part) { return absl::StrCat("(0", Repeated(0, part, " + n$0"), ")"); }

std::string Concatenation(int parts, std::string_view loops) {
  return Script(
      Repeated(0, parts, "a$0: T.handle, ") + "o: T.handle",
      absl::StrCat(
          Repeated(0, parts, "    n$0 = T.int64()\n    A$0 = T.match_buffer(a$0, (n$0,))\n"),
          "    O = T.match_buffer(o, (", StartOf(parts), ",))\n", loops));
}

}  // namespace

std::string ClampedWindows(int stages) {
  return StencilChain(stages, R"(
    for y, x in T.grid(SIDE, SIDE):
        X$1[y, x] = 0.0
        for p, q in T.grid(3, 3):
            X$1[y, x] += X$0[T.max(T.min(y + p - 1, SIDE - 1), 0), T.max(T.min(x + q - 1, SIDE - 1), 0)] * 0.125
)");
}

std::string ClampedCrosses(int stages) {
  return StencilChain(stages, R"(
    for y, x in T.grid(SIDE, SIDE):
        X$1[y, x] = (X$0[T.max(y - 1, 0), x] + X$0[T.min(y + 1, SIDE - 1), x] +
                     X$0[y, T.max(x - 1, 0)] + X$0[y, T.min(x + 1, SIDE - 1)]) * 0.25
)");
}

std::string SymbolicConvolutions(int stages) {
  return Script(
      R"(X0: T.Buffer(("h", "w", "c"), "int32"), K: T.Buffer(("c", "c", 3, 2), "int32"), Y: T.Buffer(("h", "w", "c"), "int32"))",
      absl::StrCat("    h, w, c = X0.shape\n", Repeated(0, stages, R"(
    P$0 = T.alloc_buffer((h + 2, w + 1, c), "int32")
    X$1 = T.alloc_buffer((h, w, c), "int32")
    for y, x, o in T.grid(h + 2, w + 1, c):
        P$0[y, x, o] = T.if_then_else(1 <= y and y <= h and x < w, X$0[y - 1, x, o], 0)
    for y, x, o in T.grid(h, w, c):
        X$1[y, x, o] = 0
        for i, p, q in T.grid(c, 3, 2):
            X$1[y, x, o] += P$0[y + p, x + q, i] * K[o, i, p, q]
)"),
                   Repeated(stages, stages + 1, R"(
    for y, x, o in T.grid(h, w // 3, c):
        Y[y, x, o] = X$0[(y - 2) % h, (x + 1) % (w // 3), o]
)")));
}

std::string UpdatedArguments(int arguments) {
  return Script(Repeated(0, arguments, "A$0: T.Buffer(64 + $0), "),
                Repeated(0, arguments, "    for i in range(64 + $0): A$0[i] += $1\n"));
}

std::string ReadArguments(int arguments) {
  return Script(Repeated(0, arguments, "A$0: T.Buffer(64), ") + "O: T.Buffer(64)",
                absl::StrCat("    for i in range(64): O[i] = A0[i]",
                             Repeated(1, arguments, " + A$0[i]"), "\n"));
}

std::string ConcatenationByLoops(int parts) {
  std::string loops;
  for (int n = 0; n < parts; ++n)
    absl::SubstituteAndAppend(&loops, "    for i in range(n$0): O[$1 + i] = A$0[i]\n", n,
                              StartOf(n));
  return Concatenation(parts, loops);
}

std::string ConcatenationByChoices(int parts) {
  std::string loop = absl::StrCat("    for i in range", StartOf(parts), ": O[i] = ");
  for (int n = 0; n + 1 < parts; ++n)
    absl::SubstituteAndAppend(&loop, "T.if_then_else(i < $2, A$0[i - $1], ", n, StartOf(n),
                              StartOf(n + 1));
  absl::SubstituteAndAppend(&loop, "A$0[i - $1]$2\n", parts - 1, StartOf(parts - 1),
                            std::string(parts - 1, ')'));
  return Concatenation(parts, loop);
}

std::string TableLookup(int entries) {
  return Script(R"(A: T.Buffer(1000, "uint16"), O: T.Buffer(1000))", absl::Substitute(R"(
    data = T.allocate_const([(k / $0) ** 2.2 for k in range($0)], "float32", [$0])
    Gamma = T.Buffer(($0,), "float32", data=data)
    for i in range(1000): O[i] = Gamma[T.int32(A[i]) % $0]
)",
                                                                                      entries));
}

}  // namespace tenon
