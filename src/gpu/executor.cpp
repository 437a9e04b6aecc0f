#include "gpu/executor.hpp"

#include <utility>

#include "core/id_pool.hpp"
#include "core/overloaded.hpp"
#include "gpu/graphs.hpp"
#include "gpu/launcher.hpp"

namespace vramplan::gpu {
namespace {

using MaybeRefused = std::optional<Refused>;

class Executor {
 public:
  explicit Executor(const AllocatorChoice& allocator)
      : asynchronous_(allocator.kind == AllocatorKind::cuda_async), threshold_(release_threshold(allocator)) {}

  MaybeRefused apply(const Action& action) {
    used_in_event_ = 0;
    const MaybeRefused refused =
        std::visit(Overloaded{
                       [&](const OpenContext&) { return open(); },
                       [&](const SetLimit& limit) { return set_limit(limit); },
                       [&](const CreateStreams& streams) { return create_streams(streams.count); },
                       [](const LoadLibrary&) { return MaybeRefused(); },  // `measure` has taken these out
                       [&](const Allocate& block) { return allocate(block, entry_for(live_, block.id)); },
                       [&](const Free& block) { return free(live_[index_of(block.id)], block.id); },
                       [&](const Launch& launched) { return launch(*launched.kernel); },
                       [&](const Sync&) { return sync(false); },
                       [&](const Release&) { return sync(true); },
                   },
                   action);
    sample();
    return refused;
  }

  [[nodiscard]] Bytes used_in_event() const { return used_in_event_; }
  [[nodiscard]] const Launcher& launcher() const { return launcher_; }

 private:
  struct DeviceBlock {
    CUdeviceptr address = 0;
    CUstream stream = nullptr;
    bool pooled = false;
    std::optional<PoolId> graph;
  };

  void sample() { used_in_event_ = std::max(used_in_event_, used_memory()); }

  static MaybeRefused out_of_memory(Bytes requested) { return Refused{result::FailureKind::out_of_memory, requested}; }

  static MaybeRefused unless_granted(const Status& status, Bytes requested) {
    return status.granted() ? std::nullopt : out_of_memory(requested);
  }

  MaybeRefused open() {
    context_.emplace();
    if (asynchronous_) {
      VRAMPLAN_CUDA(cuDeviceGetDefaultMemPool, &pool_, first_device()).check();
      set_threshold(threshold_);
    }
    return std::nullopt;
  }

  void set_threshold(Bytes bytes) const {
    auto threshold = static_cast<cuuint64_t>(bytes);
    if (asynchronous_)
      VRAMPLAN_CUDA(cuMemPoolSetAttribute, pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold).check();
  }

  static MaybeRefused set_limit(const SetLimit& set) {
    const Status status =
        VRAMPLAN_CUDA(cuCtxSetLimit, set.limit == Limit::stack ? CU_LIMIT_STACK_SIZE : CU_LIMIT_MALLOC_HEAP_SIZE,
                      static_cast<std::size_t>(set.bytes));
    if (status.code == CUDA_ERROR_INVALID_VALUE) return Refused{result::FailureKind::invalid_launch, set.bytes};
    return unless_granted(status, set.bytes);
  }

  MaybeRefused create_streams(Count count) {
    MaybeRefused refused;
    for (Count made = 0; made < count && !refused; ++made) {
      refused = unless_granted(VRAMPLAN_CUDA(cuStreamCreate, &streams_.emplace_back(), CU_STREAM_NON_BLOCKING), 0);
    }
    return refused;
  }

  // A card that is asked for more than it has free may hang. Its pages move to the card when they are written.
  MaybeRefused allocate_managed(Bytes bytes, DeviceBlock& block) const {
    constexpr Bytes kLeftFree = 256 * kMiB;
    if (bytes > free_memory() - kLeftFree) {
      throw GpuError(
          "the model has more managed memory than the card has free, and a real card may hang on that; measure it at a "
          "size that fits");
    }
    const auto size = static_cast<std::size_t>(bytes);
    const Status status = VRAMPLAN_CUDA(cuMemAllocManaged, &block.address, size, CU_MEM_ATTACH_GLOBAL);
    if (!status.granted()) return out_of_memory(bytes);
    VRAMPLAN_CUDA(cuMemsetD8, block.address, 1, size).check();
    set_threshold(kLargestSize);
    VRAMPLAN_CUDA(cuCtxSynchronize).check();
    set_threshold(threshold_);
    return std::nullopt;
  }

  MaybeRefused allocate(const Allocate& request, DeviceBlock& block) {
    block = {0, streams_.at(static_cast<std::size_t>(request.stream)), asynchronous_ && request.pool != PoolId::none};
    if (request.bytes == 0) return std::nullopt;
    if (request.kind == MemoryKind::managed) return allocate_managed(request.bytes, block);
    if (request.kind == MemoryKind::graph) {
      block.graph = request.pool;
      return graphs_.allocate(request) ? std::nullopt : out_of_memory(request.bytes);
    }
    const auto rows = static_cast<std::size_t>(request.pitched_rows);
    auto size = static_cast<std::size_t>(request.bytes);
    if (block.pooled) {
      // There is no pitched cudaMallocAsync; programs pad rows to the texture alignment.
      if (rows > 0)
        size = rows * static_cast<std::size_t>(round_up(request.bytes / request.pitched_rows,
                                                        attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)));
      return unless_granted(VRAMPLAN_CUDA(cuMemAllocAsync, &block.address, size, block.stream), request.bytes);
    }
    std::size_t pitch = 0;
    return unless_granted(rows > 0 ? VRAMPLAN_CUDA(cuMemAllocPitch, &block.address, &pitch, size / rows, rows, 4)
                                   : VRAMPLAN_CUDA(cuMemAlloc, &block.address, size),
                          request.bytes);
  }

  MaybeRefused free(const DeviceBlock& block, BlockId id = {}) {
    if (block.graph) graphs_.free(*block.graph, id);
    if (block.address == 0) return std::nullopt;
    (block.pooled ? VRAMPLAN_CUDA(cuMemFreeAsync, block.address, block.stream)
                  : VRAMPLAN_CUDA(cuMemFree, block.address))
        .check();
    return std::nullopt;
  }

  MaybeRefused sync(bool release) {
    VRAMPLAN_CUDA(cuCtxSynchronize).check();
    if (release && asynchronous_) VRAMPLAN_CUDA(cuMemPoolTrimTo, pool_, 0).check();
    if (release) graphs_.trim();
    return std::nullopt;
  }

  MaybeRefused launch(const Kernel& kernel) {
    const std::variant<Launcher::Plan, Refused> answer = launcher_.plan(kernel);
    if (const auto* refused = std::get_if<Refused>(&answer)) return *refused;
    const auto& plan = std::get<Launcher::Plan>(answer);
    std::vector<DeviceBlock> scratch;
    for (const Scratch& array : kernel.scratch) {
      const Count units = plan.occupancy.units(array.per);
      if (MaybeRefused refused = allocate({.bytes = total_size(units, array.bytes)}, scratch.emplace_back()))
        return refused;
    }
    // Reading a kernel's results waits for it. The model has no such wait, so it must not shrink the pool.
    set_threshold(kLargestSize);
    const MaybeRefused refused = launcher_.launch(kernel, plan);
    set_threshold(threshold_);
    sample();
    for (const DeviceBlock& block : scratch) free(block);
    return refused;
  }

  bool asynchronous_;
  Bytes threshold_;
  std::optional<PrimaryContext> context_;
  CUmemoryPool pool_ = nullptr;
  std::vector<CUstream> streams_{nullptr};
  std::vector<DeviceBlock> live_;
  Launcher launcher_;
  Graphs graphs_;
  Bytes used_in_event_ = 0;
};

}  // namespace

void execute(const Process& process, const Reporter& reporter) {
  Executor executor(process.allocator);
  Count number = 0;
  Bytes reported = -1;
  process.events([&](const Event& event) {
    reporter.send(Message::Kind::progress, number, 0, event.location->describe(), event.location->line);
    const MaybeRefused refused = executor.apply(event.action);
    if (refused) reporter.send(Message::Kind::failure, static_cast<int>(refused->kind), refused->requested);
    if (refused && result::ends_run(refused->kind)) return false;
    if (std::exchange(reported, executor.used_in_event()) != executor.used_in_event())
      reporter.send(Message::Kind::sample, number, reported);
    ++number;
    return true;
  });
  for (const std::string& shortfall : executor.launcher().shortfalls())
    reporter.send(Message::Kind::note, 0, 0, shortfall);
}

}  // namespace vramplan::gpu
