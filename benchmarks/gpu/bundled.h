#ifndef TENON_BENCHMARKS_GPU_BUNDLED_H_
#define TENON_BENCHMARKS_GPU_BUNDLED_H_

#include <vector>

namespace tenon {

// One way to compile a function, ahead of time.
struct Candidate {
  const char* label;
  void (*entry)();  // It takes its arguments as an array.
};

struct Bundled {
  const char* name;
  // A workload's script. A conformance case has none, and is found by its name.
  const char* script;
  // For a workload, the first is for the CPU, and gives the results to compare with.
  std::vector<Candidate> candidates;
  // Why a conformance case has no candidate.
  const char* refusal;
};

struct BundledModel {
  const char* name;
  // A function that only reads its inputs. It has the arguments of `prepare` and `run`, as in
  // WeightlessModel.
  const char* script;
  int arguments;  // How many of those are the model's own, which `reference` takes.
  double tolerance;
  Candidate reference;  // For the CPU.
  Candidate prepare;
  Candidate run;
};

// The generator writes these.
std::vector<Bundled> BundledKernels();
std::vector<BundledModel> BundledModels();

}  // namespace tenon

#endif  // TENON_BENCHMARKS_GPU_BUNDLED_H_
