#include "tenon/ir/equality.h"

#include <optional>
#include <type_traits>
#include <typeinfo>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/fields.h"
#include "tenon/ir/scalar.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

// What a variable or a buffer is known by.
const void* Identity(const Var& var) { return var.As<Variable>(); }
const void* Identity(const Buffer& buffer) { return &*buffer; }

// Numbers definitions in order, which is all that matters about them.
class Numbering {
 public:
  void Add(const void* identity) { numbers_[identity] = ++count_; }
  // 0 for something free.
  size_t NumberOf(const void* identity) const {
    const auto found = numbers_.find(identity);
    return found == numbers_.end() ? 0 : found->second;
  }

 private:
  absl::flat_hash_map<const void*, size_t> numbers_;
  size_t count_ = 0;
};

class Comparer {
 public:
  template <class T>
  bool Equal(const T& a, const T& b, bool defines = false) {
    if constexpr (std::is_same_v<T, Var> || std::is_same_v<T, Buffer>) {
      if (!a || !b) return !a && !b;
      return defines ? DefineBoth(a, b) : SameUse(Identity(a), Identity(b));
    } else if constexpr (std::is_same_v<T, Expr> || std::is_same_v<T, Stmt>) {
      if (!a || !b) return !a && !b;
      return a.Match([&]<class Node>(const Node& node) {
        const Node* other = b.template As<Node>();
        if constexpr (std::is_same_v<Node, Variable>) return other && SameUse(&node, other);
        return other && Equal(node, *other);
      });
    } else if constexpr (HasFields<T>) {
      bool equal = true;
      ForEachField<T>([&](auto member, bool defined) {
        equal = equal && Equal(a.*member, b.*member, defined);
      });
      return equal;
    } else if constexpr (kIsA<T, std::vector>) {
      return absl::c_equal(a, b,
                           [&](const auto& x, const auto& y) { return Equal(x, y, defines); });
    } else if constexpr (kIsA<T, std::optional>) {
      return a && b ? Equal(*a, *b) : !a && !b;
    } else if constexpr (kIsA<T, std::variant>) {
      return a.index() == b.index() &&
             std::visit([&]<class Held>(const Held& x) { return Equal(x, std::get<Held>(b)); }, a);
    } else {
      return a == b;
    }
  }

 private:
  bool DefineBoth(const Var& a, const Var& b) {
    left_.Add(Identity(a));
    right_.Add(Identity(b));
    return a.type() == b.type();
  }

  bool DefineBoth(const Buffer& a, const Buffer& b) {
    left_.Add(Identity(a));
    right_.Add(Identity(b));
    return Equal(*a, *b) && Equal(a->data, b->data, !a->is_view);
  }

  bool SameUse(const void* a, const void* b) const {
    const size_t number = left_.NumberOf(a);
    return number == right_.NumberOf(b) && (number != 0 || a == b);
  }

  Numbering left_;
  Numbering right_;
};

class Hasher {
 public:
  template <class T>
  Hasher& Add(const T& value, bool defines = false) {
    if constexpr (std::is_same_v<T, Var> || std::is_same_v<T, Buffer>) {
      if (value) defines ? Define(value) : Use(Identity(value));
    } else if constexpr (std::is_same_v<T, Expr> || std::is_same_v<T, Stmt>) {
      if (value) value.Match([&](const auto& node) { AddNode(node); });
    } else if constexpr (HasFields<T>) {
      ForEachField<T>([&](auto member, bool defined) { Add(value.*member, defined); });
    } else if constexpr (kIsA<T, std::vector>) {
      Mix(value.size());
      for (const auto& item : value) Add(item, defines);
    } else if constexpr (kIsA<T, std::optional>) {
      if (value) Add(*value);
    } else if constexpr (kIsA<T, std::variant>) {
      std::visit([&](const auto& held) { Add(held); }, value);
    } else if constexpr (std::is_same_v<T, DataType>) {
      Mix(value.kind, value.bits, value.lanes);
    } else if constexpr (std::is_same_v<T, Scalar>) {
      Add(value.type()).Mix(value.bits());
    } else if constexpr (!std::is_same_v<T, std::monostate>) {
      Mix(value);
    }
    return *this;
  }

  size_t hash() const { return hash_; }

 private:
  void AddNode(const Variable& variable) { Use(&variable); }
  template <class Node>
  void AddNode(const Node& node) {
    Mix(typeid(Node).hash_code());
    Add(node);
  }

  void Define(const Var& var) {
    numbering_.Add(Identity(var));
    Add(var.type());
  }

  void Define(const Buffer& buffer) {
    numbering_.Add(Identity(buffer));
    Add(*buffer).Add(buffer->data, !buffer->is_view);
  }

  void Use(const void* identity) {
    const size_t number = numbering_.NumberOf(identity);
    Mix(number, number == 0 ? identity : nullptr);
  }

  template <class... Values>
  void Mix(const Values&... values) {
    hash_ = absl::HashOf(hash_, values...);
  }

  Numbering numbering_;
  size_t hash_ = 0;
};

std::vector<Var> ParamVars(const PrimFunc& func) { return Map(func.params, &Param::var); }

}  // namespace

bool StructurallyEqual(const Expr& a, const Expr& b) {
  // A free variable equals only itself, and most of the questions are about those.
  return a == b || (!a.As<Variable>() && !b.As<Variable>() && Comparer().Equal(a, b));
}

bool StructurallyEqual(const std::vector<Expr>& a, const std::vector<Expr>& b) {
  return Comparer().Equal(a, b);
}

bool StructurallyEqual(const Stmt& a, const Stmt& b) { return a == b || Comparer().Equal(a, b); }

bool StructurallyEqual(const PrimFunc& a, const PrimFunc& b) {
  Comparer comparer;
  return comparer.Equal(ParamVars(a), ParamVars(b), true) && comparer.Equal(a, b);
}

bool StructurallyEqual(const Module& a, const Module& b) {
  return absl::c_equal(a.functions, b.functions, [](const PrimFunc& f, const PrimFunc& g) {
    return f.name == g.name && StructurallyEqual(f, g);
  });
}

size_t StructuralHash(const Expr& expr) { return Hasher().Add(expr).hash(); }
size_t StructuralHash(const Stmt& stmt) { return Hasher().Add(stmt).hash(); }

size_t StructuralHash(const PrimFunc& func) {
  return Hasher().Add(ParamVars(func), true).Add(func).hash();
}

}  // namespace tenon
