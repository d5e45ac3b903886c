#ifndef TENON_TESTS_LARGE_SCRIPTS_H_
#define TENON_TESTS_LARGE_SCRIPTS_H_

#include <string>
#include <string_view>

namespace tenon {

// Scripts that can be made as long as one likes, of the kinds that have been slow to compile.
struct LargeScript {
  std::string_view name;
  std::string (*make)(int count);
  int count;  // As many as a large real program has.
};

std::string ClampedWindows(int stages);
std::string ClampedCrosses(int stages);
std::string SymbolicConvolutions(int stages);
std::string UpdatedArguments(int arguments);
std::string ReadArguments(int arguments);
std::string ConcatenationByLoops(int parts);
std::string ConcatenationByChoices(int parts);
std::string TableLookup(int entries);

inline constexpr LargeScript kLargeScripts[] = {
    {"clamped_windows", ClampedWindows, 100},
    {"clamped_crosses", ClampedCrosses, 100},
    {"symbolic_convolutions", SymbolicConvolutions, 4},
    {"updated_arguments", UpdatedArguments, 300},
    {"read_arguments", ReadArguments, 1000},
    {"concatenation_by_loops", ConcatenationByLoops, 100},
    {"concatenation_by_choices", ConcatenationByChoices, 100},
    {"table_lookup", TableLookup, 65536},
};

}  // namespace tenon

#endif  // TENON_TESTS_LARGE_SCRIPTS_H_
