#ifndef TENON_IR_ATTRIBUTES_H_
#define TENON_IR_ATTRIBUTES_H_

#include <string>
#include <string_view>
#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Every attribute key that means something to the compiler. What Tenon itself records is in typed
// directives, and only their spelling in scripts is here. TVM's attributes stay as they are
// written, and are read through the accessors below.

inline constexpr std::string_view kScheduleKey = "tenon.schedule";
inline constexpr std::string_view kIndependentKey = "tenon.independent";
inline constexpr std::string_view kByHandKey = "tenon.by_hand";

// Moves the attributes and annotations that spell directives into their fields.
PrimFunc ReadDirectives(PrimFunc func);
// The reverse, for printing: the attributes, with the directives as a script spells them.
Annotations SpellAttributes(const PrimFunc& func);
Annotations SpellAnnotations(const For& loop);

// Replaces an annotation, or removes it if `value` is empty. On a loop, that may be a directive.
void SetAnnotation(Annotations& annotations, std::string_view key, const AttrValue& value);
void SetAnnotation(For& loop, std::string_view key, const AttrValue& value);
// Whether it spells a directive that only the compiler may give.
bool IsReservedKey(std::string_view key);

// The name that C is to know the function by, or null.
const std::string* GlobalSymbolOf(const PrimFunc& func);
void SetGlobalSymbol(PrimFunc& func, std::string symbol);
bool HasDefaultCallingConvention(const PrimFunc& func);

// A state is an argument that the caller gives, shape and all, and that a call updates.
void SetStates(PrimFunc& func, const std::vector<std::string>& names);
bool IsState(const PrimFunc& func, const Param& param);

// Whether a T.attr launches the thread that is its subject, and whether its body runs on a device.
bool LaunchesThread(const Attribute& attribute);
bool RunsOnDevice(const Attribute& attribute);
// The data variable that an attribute makes volatile, or null.
Var VolatileMemoryOf(const Attribute& attribute);
// The T.comm_reducer of the kAllReduce calls under the attribute, or null.
const Formula* ReducerOf(const Attribute& attribute);

// A statement that names what follows it in a profile. An empty name ends the last part.
Stmt ProfileMark(std::string name);
// Null if the attribute is no such mark.
const std::string* ProfileMarkOf(const Attribute& attribute);

}  // namespace tenon

#endif  // TENON_IR_ATTRIBUTES_H_
