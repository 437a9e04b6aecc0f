// A program's sizes as formulas, learned from its runs.
#pragma once

#include "learn/fold.hpp"
#include "learn/items.hpp"
#include "learn/size_fit.hpp"
#include "workspace/cufft.hpp"

namespace vramplan::learn {

inline constexpr std::size_t kMaxParameters = 6;
inline constexpr std::size_t kMaxItems = 500'000;  // in one run

struct Run {
  Point point;
  const trace::Trace* trace = nullptr;
  Bytes unattributed = 0;
};

// Allocations that share a name in the model: they have one caller, one formula and a like lifetime. Or a kernel.
struct Group {
  std::string name;
  std::string category;
  std::size_t fit = 0;                  // into Program::fits
  std::optional<std::size_t> rows_fit;  // of a pitched block, whose `fit` is one row's
  bool below_pool = false;
  int stream = 0;
  const Kernel* kernel = nullptr;
  Count allocations = 0;
  Count most_live = 0;
  bool in_every_run = true;
  Count reduction_width = 0;  // see library_rules.hpp
};

struct Action {
  enum class Verb { alloc, free, free_all, launch, sync, release };

  Verb verb = Verb::alloc;
  std::size_t group = 0;

  auto operator<=>(const Action&) const = default;
};

// A cuFFT plan, which is kept from the start.
struct LearnedFft {
  std::vector<std::size_t> sides;  // parameters
  workspace::FftKind kind = workspace::FftKind::c2c;
  Count real_bytes = 8;
  Count batch = 1;

  [[nodiscard]] workspace::Estimate workspace_at(const Point& point) const;
};

// It refers to the runs' traces.
struct Program {
  Names parameters;
  std::vector<Run> runs;
  AllocatorChoice allocator;
  std::vector<SizeFit> fits;
  std::vector<std::pair<std::string, std::size_t>> context;  // a key of the model's `context`, and its fit
  std::vector<Group> groups;
  std::vector<Action> actions;
  std::vector<Folded> steps;
  std::vector<LearnedFft> ffts;
  std::optional<Formula> unseen_workspace;  // see library_rules.hpp
  bool reliable = true;
  std::optional<Point> further_run;  // that would settle ambiguous fits

  [[nodiscard]] bool varies(std::size_t parameter) const;
  [[nodiscard]] bool depends_on(std::size_t parameter) const;    // some size does
  [[nodiscard]] std::string describe(const Point& point) const;  // batch=2,seq=64
};

// Throws InputError where the runs differ in more than their sizes and a few allocations.
Program learn_program(Names parameters, std::vector<Run> runs);

}  // namespace vramplan::learn
