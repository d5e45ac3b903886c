#include "tenon/ir/semantics/overlap_checks.h"

#include <cstdint>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"

namespace tenon {
namespace {

// Pairwise checks run faster than a sort up to about this many, but their code grows quadratically.
constexpr size_t kMaxPairs = 128;

std::string ErrorText(const Footprint& written, std::string_view other) {
  return absl::StrCat("argument '", written.buffer->name, "': is written, and overlaps argument '",
                      other, "'");
}

Stmt CheckPairs(const std::vector<Footprint>& footprints) {
  std::vector<Stmt> checks;
  for (const Footprint& a : footprints) {
    for (const Footprint& b : footprints) {
      if (&a == &b || !a.is_written || (b.is_written && &b < &a)) continue;
      const Expr elsewhere = a.memory ? Negated(Eq(a.memory, b.memory)) : BoolConstant(false);
      checks.emplace_back(Assert{Or(elsewhere, Le(Min(a.end, b.end), Max(a.begin, b.begin))),
                                 ErrorText(a, b.buffer->name)},
                          a.buffer->span);
    }
  }
  return Seq(checks);
}

// Sorts the footprints by where they begin, and compares each with the earlier ones that reach
// furthest.
class SortedCheck {
 public:
  explicit SortedCheck(const std::vector<Footprint>& footprints)
      : footprints_(footprints), count_(Index(footprints.size())) {}

  Stmt Build() const {
    std::vector<Stmt> stmts;
    for (const Buffer& buffer :
         {memories_, begins_, ends_, order_, written_, name_starts_, names_, cells_})
      stmts.emplace_back(Allocate{buffer});
    for (size_t n = 0; n < footprints_.size(); ++n) {
      const Footprint& each = footprints_[n];
      if (each.memory) stmts.push_back(StoreTo(memories_, {Index(n)}, each.memory));
      stmts.insert(stmts.end(), {StoreTo(begins_, {Index(n)}, each.begin),
                                 StoreTo(ends_, {Index(n)}, each.end)});
    }
    const Var n("n", kInt64);
    stmts.insert(stmts.end(),
                 {Stmt(For{n, Index(0), count_, StoreTo(order_, {n}, n)}), HeapSort(), Sweep()});
    return Seq(stmts);
  }

 private:
  // The variables that change, which are the elements of `cells_`.
  enum Cell : uint8_t { kParent, kFurthest, kFurthestWritten, kCellCount };

  Expr Get(Cell cell) const { return LoadFrom(cells_, {Index(cell)}); }
  Stmt Set(Cell cell, const Expr& value) const { return StoreTo(cells_, {Index(cell)}, value); }

  static Buffer Scratch(std::string name, size_t length) {
    return Buffer({.name = std::move(name),
                   .dtype = kInt64,
                   .shape = {Index(length)},
                   .scope = std::string(kHostScope)});
  }

  static Buffer Constants(std::string name, DataType dtype, std::string bytes) {
    return Buffer({.name = std::move(name),
                   .dtype = dtype,
                   .shape = {Index(bytes.size() / dtype.bytes())},
                   .scope = std::string(kHostScope),
                   .table = Table(std::move(bytes))});
  }

  // Joins what `bytes_of` gives for each footprint.
  std::string Joined(absl::FunctionRef<std::string(const Footprint&)> bytes_of) const {
    std::string bytes;
    for (const Footprint& each : footprints_) bytes += bytes_of(each);
    return bytes;
  }

  std::string NameStarts() const {
    int64_t start = 0;
    return Joined([&](const Footprint& each) {
      std::string bytes(sizeof(start), '\0');
      Scalar::FromInt(kInt64, std::exchange(start, start + each.buffer->name.size() + 1))
          .Write(bytes.data());
      return bytes;
    });
  }

  Expr NameOf(const Expr& argument) const {
    return PointerAt(names_->data, LoadFrom(name_starts_, {argument}), kUInt8, {});
  }

  Expr InOneMemory(const Expr& a, const Expr& b) const {
    return footprints_[0].memory ? Eq(LoadFrom(memories_, {a}), LoadFrom(memories_, {b}))
                                 : BoolConstant(true);
  }

  // Whether the argument at position `first` of `order_` sorts before the one at `second`.
  Expr ComesBefore(const Expr& first, const Expr& second) const {
    const Expr a = LoadFrom(order_, {first});
    const Expr b = LoadFrom(order_, {second});
    return IfThenElse(InOneMemory(a, b), Lt(LoadFrom(begins_, {a}), LoadFrom(begins_, {b})),
                      Lt(LoadFrom(memories_, {a}), LoadFrom(memories_, {b})));
  }

  Stmt Swap(const Expr& a, const Expr& b) const {
    const Var held("held", kInt64);
    return Seq({Stmt(LetStmt{held, LoadFrom(order_, {a})}),
                StoreTo(order_, {a}, LoadFrom(order_, {b})), StoreTo(order_, {b}, held)});
  }

  // Moves the argument at `root` down the heap in the first `size` places, until no child comes
  // after it.
  Stmt SiftDown(const Expr& root, const Expr& size) const {
    const Var child("child", kInt64);
    const Expr left = Get(kParent) * 2 + 1;
    const Stmt step = Seq({
        Stmt(LetStmt{child, IfThenElse(And(Lt(left + 1, size), ComesBefore(left, left + 1)),
                                       left + 1, left)}),
        Stmt(If{ComesBefore(Get(kParent), child),
                Seq({Swap(Get(kParent), child), Set(kParent, child)}), Set(kParent, size)}),
    });
    return Seq({Set(kParent, root), Stmt(While{Lt(left, size), step})});
  }

  Stmt HeapSort() const {
    const Var added("added", kInt64);
    const Var taken("taken", kInt64);
    const Expr last = count_ - 1 - taken;
    return Seq({Stmt(For{added, Index(0), count_, SiftDown(count_ - 1 - added, count_)}),
                Stmt(For{taken, Index(0), count_ - 1,
                         Seq({Swap(Index(0), last), SiftDown(Index(0), last)})})});
  }

  Stmt Sweep() const {
    const Var place("place", kInt64);
    const Var self("self", kInt64);
    const Expr is_written = LoadFrom(written_, {self});
    // A cell holds -1 until it has seen an argument.
    const auto reaches_past = [&](Cell cell, const Expr& address) {
      return And(And(Le(Index(0), Get(cell)), InOneMemory(Get(cell), self)),
                 Lt(address, LoadFrom(ends_, {Get(cell)})));
    };
    const auto refuse = [&](Cell cell, const Expr& written, const Expr& other) {
      return Stmt(Assert{Negated(reaches_past(cell, LoadFrom(begins_, {self}))),
                         "argument '{}': is written, and overlaps argument '{}'",
                         {NameOf(written), NameOf(other)}});
    };
    const auto record = [&](Cell cell) {
      return Guarded(Negated(reaches_past(cell, LoadFrom(ends_, {self}))), Set(cell, self));
    };
    const Stmt visit =
        Seq({refuse(kFurthestWritten, Get(kFurthestWritten), self),
             Guarded(is_written,
                     Seq({refuse(kFurthest, self, Get(kFurthest)), record(kFurthestWritten)})),
             record(kFurthest)});
    return Seq(
        {Set(kFurthest, Index(-1)), Set(kFurthestWritten, Index(-1)),
         Stmt(For{place, Index(0), count_,
                  Seq({Stmt(LetStmt{self, LoadFrom(order_, {place})}),
                       Guarded(Lt(LoadFrom(begins_, {self}), LoadFrom(ends_, {self})), visit)})})});
  }

  const std::vector<Footprint>& footprints_;
  Expr count_;
  Buffer memories_ = Scratch("memories", footprints_[0].memory ? footprints_.size() : 1);
  Buffer begins_ = Scratch("begins", footprints_.size());
  Buffer ends_ = Scratch("ends", footprints_.size());
  Buffer order_ = Scratch("order", footprints_.size());
  Buffer cells_ = Scratch("cells", kCellCount);
  Buffer written_ = Constants("written", kBool, Joined([](const Footprint& each) {
                                return std::string(1, each.is_written ? 1 : 0);
                              }));
  Buffer names_ = Constants("names", kUInt8,
                            Joined([](const Footprint& each) { return each.buffer->name + '\0'; }));
  Buffer name_starts_ = Constants("name_starts", kInt64, NameStarts());
};

}  // namespace

Stmt OverlapChecks(const std::vector<Footprint>& footprints) {
  const size_t written =
      absl::c_count_if(footprints, [](const Footprint& each) { return each.is_written; });
  // One written argument makes just one pair with each of the others.
  return written <= 1 || written * footprints.size() <= kMaxPairs ? CheckPairs(footprints)
                                                                  : SortedCheck(footprints).Build();
}

}  // namespace tenon
