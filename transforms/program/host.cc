#include "tenon/transforms/program/host.h"

#include <cstdint>
#include <iterator>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/lists.h"
#include "tenon/transforms/program/arena.h"

namespace tenon {
namespace {

std::vector<Expr> ScalarsOf(const PrimFunc& entry) {
  std::vector<Expr> scalars;
  for (const Param& param : entry.params) {
    if (!param.buffer) scalars.push_back(param.var);
  }
  absl::c_copy(entry.sizes, std::back_inserter(scalars));
  return scalars;
}

Stmt CallOf(const Program& program, const Program::Call& call, std::vector<Expr> args,
            const Stmt& before = Stmt()) {
  const Stmt stmt(Evaluate{NamedCall(Intrinsic::kCallFunction, kVoid,
                                     program.kernels[call.kernel].func.name, std::move(args), {})});
  return Guarded(call.condition, Seq({before, stmt}));
}

}  // namespace

PrimFunc HostOf(const Program& program, const HostPlan& options) {
  const Arena arena(program);
  std::vector<Stmt> body = Joined(program.checks, arena.definitions);
  const auto allocate = [&](const std::string& name, const Expr& bytes, const Table& table) {
    const Buffer memory({.name = name,
                         .dtype = kUInt8,
                         .shape = {bytes},
                         .span = program.entry.span,
                         .table = table});
    body.emplace_back(Allocate{memory}, memory->span);
    return memory->data;
  };
  // For each tensor that is no view, its memory and its byte offset there.
  absl::flat_hash_map<Buffer, std::pair<Expr, Expr>> places;
  // A GPU limits the size of one buffer, so there each slot is a buffer of its own.
  const Var temporaries =
      allocate("temporaries", options.on_gpu ? Index(1) : Max(arena.bytes, Index(1)), Table());
  for (const auto& [users, offset, bytes] : arena.slots) {
    const std::pair<Expr, Expr> place =
        options.on_gpu ? std::pair<Expr, Expr>(allocate("temporaries", bytes, Table()), Index(0))
                       : std::pair<Expr, Expr>(temporaries, offset);
    for (const Buffer& user : users) places[user] = place;
  }
  for (const Param& param : program.entry.params) {
    if (param.buffer)
      places[param.buffer] = {param.buffer->data,
                              options.on_gpu
                                  ? FieldOf(param, TensorField::kByteOffset)
                                  : OffsetOf(param.buffer, {}) * param.buffer->dtype.bytes()};
  }
  const Var addresses("addresses", kHandle);
  const auto memory_of = [&](const Buffer& constant) -> Expr {
    const Table& table = program.constants.at(constant);
    if (const auto found = options.resident.find(constant); found != options.resident.end()) {
      const Expr address(FlatLoad{kUInt64, addresses, Index(found->second)});
      return Expr(Call{kHandle, Intrinsic::kReinterpret, {address}});
    }
    return table.bytes().empty() ? temporaries
                                 : allocate(constant->name, Index(table.bytes().size()), table);
  };

  const Stmt wait(Evaluate{Expr(Call{kInt32, Intrinsic::kFinish})});
  for (const Program::Call& call : program.calls) {
    if (options.waits.contains(&call - program.calls.data())) body.push_back(wait);
    std::vector<Expr> args = {Index(call.tensors.size())};
    for (const Buffer& tensor : call.tensors) {
      const auto [base, offset] = program.PlaceOf(tensor);
      if (!places.contains(base))
        places[base] = {memory_of(base), OffsetOf(base, {}) * base->dtype.bytes()};
      args.insert(args.end(),
                  {places[base].first, places[base].second + offset * base->dtype.bytes()});
    }
    const Stmt mark = options.marks_calls
                          ? ProfileMark(call.stages.empty() ? "(no result)" : call.stages)
                          : Stmt();
    body.push_back(CallOf(program, call, Joined(args, ScalarsOf(program.entry)), mark));
  }
  if (options.waits.contains(program.calls.size())) body.push_back(wait);
  if (options.marks_calls) body.push_back(ProfileMark(""));
  PrimFunc host = program.entry.WithBody(Seq(body));
  if (!options.resident.empty()) host.params.push_back({addresses});
  return host;
}

Module AsModule(const Program& program) {
  PrimFunc main = program.entry;
  absl::flat_hash_set<Buffer> defined;
  for (const Param& param : main.params) defined.insert(param.buffer);
  BufferMap views;
  std::vector<Stmt> body = program.checks;
  for (const Program::Call& call : program.calls) {
    std::vector<Expr> args;
    for (const Buffer& tensor : call.tensors) {
      const Program::View place = program.PlaceOf(tensor);
      if (defined.insert(place.base).second) {
        program.constants.contains(place.base)
            ? main.params.push_back({Var(place.base->name + "_handle", kHandle), place.base})
            : body.push_back(Stmt(Allocate{place.base}));
      }
      if (defined.insert(tensor).second) {
        body.emplace_back(DeclareView{views[tensor] = Edit(tensor, [&](BufferNode& copy) {
                                        std::tie(copy.data, copy.elem_offset, copy.is_view) =
                                            std::tuple(place.base->data, place.offset, true);
                                      })});
      }
      args.push_back(WholeBuffer(views.contains(tensor) ? views[tensor] : tensor, {}));
    }
    body.push_back(CallOf(
        program, call,
        program.kernels[call.kernel].is_constant ? args : Joined(args, ScalarsOf(program.entry))));
  }
  Module module{"Program", Map(program.kernels, &Program::Kernel::func)};
  module.functions.push_back(main.WithBody(Seq(body)));
  return module;
}

}  // namespace tenon
