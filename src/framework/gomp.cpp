// libgomp, which is GCC's runtime for OpenACC and for OpenMP's offloading. It keeps no pool. The rules follow its
// plugin-nvptx.c, and the figures are of GCC 12 on an H100 (tests/data/recordings/gcc-*.csv).
#include <utility>

#include "framework/options.hpp"

namespace vramplan::framework {
namespace {

enum class Directives { openacc, openmp };
constexpr EnumNames<Directives, 2> kDirectives{"kind of directives", {"openacc", "openmp"}};

// Pages for the kernels' arguments, and for the variables of OpenMP's library on the card.
constexpr Overhead kGompOverhead{2 * kMiB, 0, 4 * kMiB, "measured on an H100"};
constexpr Overhead kOpenMpOverhead{6 * kMiB, 0, 12 * kMiB, "measured on an H100"};
constexpr Bytes kOwnVariables = 16;  // in a frame that has private arrays

constexpr Count kLanes = 32;
constexpr Count kWarpsOfTeam = 8;
constexpr Bytes kStackOfWarp = 128 * kKiB;
constexpr Count kRegistersOfSm = 65'536;
constexpr Count kFewestRegisters = 24;  // of a kernel that calls a function, as each of these does

// The sizes of the private arrays of one thread and of one gang, which then are no scratch.
std::pair<Bytes, Bytes> take_private_arrays(Kernel& kernel) {
  std::pair<Bytes, Bytes> sizes;
  for (const Scratch& array : std::exchange(kernel.scratch, {})) {
    Bytes& sum = array.per == ScratchUnit::block ? sizes.second : sizes.first;
    sum = checked_add(sum, array.bytes);
  }
  return sizes;
}

// A thread's arrays are in its frame, so every thread that the card could run has them. A gang's are in shared memory.
Kernel openacc_launch(Kernel kernel, const CardFacts& /*card*/, const Label* /*stacks*/) {
  const auto [of_thread, of_gang] = take_private_arrays(kernel);
  if (of_thread > 0) kernel.stack = checked_add(kernel.stack, of_thread + kOwnVariables);
  kernel.shared = checked_add(kernel.shared, of_gang);
  return kernel;
}

// Each warp has a stack of one size, which holds its private arrays, and there are as many teams as the card's
// registers allow. The device's library brings malloc and printf with it.
Kernel openmp_launch(Kernel kernel, const CardFacts& card, const Label* stacks) {
  const auto [of_thread, of_team] = take_private_arrays(kernel);
  const Count registers = std::max(kernel.registers, kFewestRegisters);
  const Count most_teams = std::max<Count>(kRegistersOfSm / (registers * kLanes * kWarpsOfTeam), 1) * card.sms;
  kernel.grid = Extent{{std::min(kernel.grid ? kernel.grid->volume() : most_teams, most_teams), 1, 1}};
  kernel.block = {{kLanes, kWarpsOfTeam, 1}};
  kernel.scratch = {
      {stacks, kWarpsOfTeam * std::max(kStackOfWarp, checked_add(of_thread, of_team)), ScratchUnit::block}};
  kernel.uses_printf = true;
  if (kernel.mallocs.empty()) {  // one byte is enough to create the heap
    kernel.threads = 1;
    kernel.mallocs = {{stacks, 1}};
  }
  return kernel;
}

}  // namespace

Framework gomp(Options& options) {
  const auto parse = [](std::string_view text) { return kDirectives.parse(text); };
  const bool is_openmp = options.setting("directives", parse) == Directives::openmp;
  Framework framework = cuda();
  framework.title = "libgomp";
  framework.launch = is_openmp ? openmp_launch : openacc_launch;
  framework.overhead = on_any_card(is_openmp ? kOpenMpOverhead : kGompOverhead);
  return framework;
}

}  // namespace vramplan::framework
