#include "preload/standin/gpu.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <utility>

#include "preload/standin/loaded.hpp"
#include "preload/standin/protocol.hpp"

namespace vramplan::standin {
namespace {

// What a card that refuses nothing has. Addresses are finite, so it has an end all the same.
constexpr Bytes kGenerousMemory = kTiB;
// Each GPU's addresses: the stream-ordered pool's at the bottom, and the driver's above them.
constexpr Bytes kAsyncAddresses = 2 * kGenerousMemory;
constexpr Bytes kAddresses = 2 * kAsyncAddresses;
constexpr Bytes kAddressAlignment = kGiB;

}  // namespace

cudaError status_of(driver::Status status) {
  switch (status) {
    case driver::Status::success:
    case driver::Status::heap_exhausted: return cudaSuccess;
    case driver::Status::out_of_memory: return cudaErrorMemoryAllocation;
    case driver::Status::invalid_context: return cudaErrorDeviceUninitialized;
    case driver::Status::launch_out_of_resources: return cudaErrorLaunchOutOfResources;
    default: return cudaErrorInvalidValue;
  }
}

std::string id_of(const void* pointer) { return fmt::format("{}", pointer); }

Gpu::Gpu(int index, const Setup& setup, Journal& journal)
    : index_(index), setup_(setup), spec_(setup.gpus[static_cast<std::size_t>(index)]), journal_(journal) {}

std::string Gpu::uuid() const { return uuid_of(index_); }

// Only the pages that are written take any of the host's memory.
bool Gpu::map_addresses() {
  const auto size = static_cast<std::size_t>(kAddresses + kAddressAlignment);
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return false;  // NOLINT(performance-no-int-to-ptr)
  madvise(start, size, MADV_DONTDUMP);
  madvise(start, size, MADV_NOHUGEPAGE);
  const Address floor = round_up(address_of(start), kAddressAlignment);
  addresses_ = {floor, floor + kAddresses};
  return true;
}

cudaError Gpu::open() {
  if (is_open()) return cudaSuccess;
  if (!device_) {
    if (!map_addresses()) {
      journal_.report(
          trace::Obstacle::stand_in,
          fmt::format("each pretend GPU needs {} of address space, which `ulimit -v` or vm.overcommit_memory=2 "
                      "denies",
                      format_exact(kAddresses)));
      return cudaErrorInitializationError;
    }
    device_.emplace(card(), driver::DeviceOptions{
                                .free = setup_.refuses ? free_memory() : kGenerousMemory,
                                .addresses = driver::AddressRange{addresses_.floor + kAsyncAddresses, addresses_.top}});
  }
  const bool is_pytorch = is_loaded(kPyTorchPoolLibrary);
  journal_.start(is_pytorch);
  const driver::Result<driver::ContextHandle> made = device_->create_context();
  write({.op = Op::context,
         .id = uuid(),
         .bytes = card().facts().memory,
         .name = card().name,
         .detail = fmt::format("sms={} threads_per_sm={} compute_capability={}", card().facts().sms,
                               card()[device::Property::threads_per_sm], card().compute_capability.text())});
  driver::Status status = made.status;
  if (made.ok()) context_ = made.value;
  if (made.ok() && is_pytorch) status = device_->load({.bytes = setup_.pytorch_kernels, .uses_assert = true});
  if (status != driver::Status::success) write({.bytes = device_->last_error().requested, .refused = true});
  return status_of(status);
}

void Gpu::reset() {
  if (!is_open()) return;
  for (const auto& [pointer, block] : std::exchange(async_blocks_, {})) async_pool_->free(block);
  trim_async_pool();
  device_->destroy_context(*std::exchange(context_, std::nullopt));
  write({.op = Op::reset});
}

bool Gpu::holds(const void* pointer) const {
  return addresses_.floor <= address_of(pointer) && address_of(pointer) < addresses_.top;
}

Bytes Gpu::free_memory() const {
  return std::max<Bytes>(card().facts().memory - spec_.others - (device_ ? device_->used() : 0), 0);
}

void Gpu::write(Row row) {
  row.gpu = index_;
  row.used = device_->used();
  journal_.add(std::move(row));
  show_use();
}

cudaError Gpu::create_handle(Library library) {
  Handles& handles = handles_[library];
  if (handles.live == handles.most) {
    const Setup::HandleCost& cost = setup_.libraries.at(library);
    const Bytes bytes = handles.most == 0 ? cost.first : cost.further;
    const driver::Status status = device_->load({.bytes = bytes});
    const bool refused = status != driver::Status::success;
    write({.op = Op::library, .id = std::string(kLibraries[library]), .bytes = bytes, .refused = refused});
    if (refused) return status_of(status);
    ++handles.most;
  }
  ++handles.live;
  return cudaSuccess;
}

cudaError Gpu::connect(const Communicator& communicator) {
  const Bytes bytes = workspace::nccl_cost(communicator, card().facts(), nccl_).bytes;
  const driver::Status status = device_->load({.bytes = bytes});
  write({.op = Op::library,
         .id = std::string(kLibraries[Library::nccl]),
         .bytes = bytes,
         .refused = status != driver::Status::success,
         .detail = fmt::format("ranks={} peers={}", communicator.ranks, communicator.peers)});
  return status_of(status);
}

void* Gpu::allocate_async(Bytes size, const void* stream) {
  if (!async_pool_) async_pool_ = alloc::make_cuda_async(upstream_.emplace(*device_), release_threshold_);
  const int number = async_streams_.try_emplace(stream, static_cast<int>(async_streams_.size())).first->second;
  alloc::Block* block = async_pool_->allocate(size, number);
  if (block == nullptr) return nullptr;
  void* pointer = pointer_to(addresses_.floor + block->address % kAsyncAddresses);
  async_blocks_[pointer] = block;
  return pointer;
}

bool Gpu::free_async(const void* pointer) {
  const auto block = async_blocks_.extract(pointer);
  if (!block.empty()) async_pool_->free(block.mapped());
  return !block.empty();
}

void Gpu::set_release_threshold(std::uint64_t bytes, bool of_default_pool) {
  release_threshold_ = static_cast<Bytes>(std::min<std::uint64_t>(bytes, kLargestSize));
  write({.op = Op::limit, .id = "release_threshold", .bytes = release_threshold_});
  if (async_pool_ && of_default_pool)
    journal_.doubt(Doubt::Direction::either, "the pool's release threshold was changed after its first use");
}

void Gpu::synchronize() {
  if (!async_pool_) return;
  async_pool_->sync();
  write({.op = Op::sync});
}

void Gpu::trim_async_pool() {
  if (!async_pool_) return;
  async_pool_->release();
  write({.op = Op::release});
}

}  // namespace vramplan::standin
