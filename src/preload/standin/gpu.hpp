// One pretend GPU in this process: the driver's Device, real address space behind it, and its rows in the journal.
#pragma once

#include <driver_types.h>

#include "alloc/pools.hpp"
#include "driver/device_upstream.hpp"
#include "preload/standin/journal.hpp"
#include "preload/standin/setup.hpp"
#include "workspace/nccl.hpp"

namespace vramplan::standin {

// The runtime and the driver give their statuses the same numbers, so the runtime's names serve for both.
cudaError status_of(driver::Status status);

class Gpu {
 public:
  // `index` is the node's number for it. The setup and the journal must outlive it.
  Gpu(int index, const Setup& setup, Journal& journal);

  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] const device::Card& card() const { return *spec_.card; }
  [[nodiscard]] std::string uuid() const;

  // Makes the primary context, unless there is one. What follows `is_open` needs it.
  cudaError open();
  void reset();
  [[nodiscard]] bool is_open() const { return context_.has_value(); }
  [[nodiscard]] bool holds(const void* pointer) const;
  [[nodiscard]] Bytes free_memory() const;

  driver::Device& device() { return *device_; }
  // Adds the GPU's number, and how much of it the process has in use.
  void write(Row row);
  void show_use() { journal_.show_use(index_, device_->used()); }

  // A destroyed handle's memory is used again, so only one more than there have ever been takes any.
  cudaError create_handle(Library library);
  void destroy_handle(Library library) { --handles_[library].live; }
  cudaError connect(const Communicator& communicator);

  // The default stream-ordered pool. Null is a refusal.
  void* allocate_async(Bytes size, const void* stream);
  bool free_async(const void* pointer);
  void set_release_threshold(std::uint64_t bytes, bool of_default_pool);
  void synchronize();
  void trim_async_pool();
  [[nodiscard]] const alloc::Allocator* async_pool() const { return async_pool_.get(); }

 private:
  struct Handles {
    Count live = 0;
    Count most = 0;
  };

  bool map_addresses();

  int index_;
  const Setup& setup_;
  const Setup::Gpu& spec_;
  Journal& journal_;
  driver::AddressRange addresses_;
  std::optional<driver::Device> device_;
  std::optional<driver::ContextHandle> context_;
  std::map<Library, Handles> handles_;
  workspace::NcclState nccl_;

  std::optional<driver::DeviceUpstream> upstream_;
  alloc::AllocatorPtr async_pool_;
  Bytes release_threshold_ = 0;
  std::map<const void*, alloc::Block*> async_blocks_;
  std::map<const void*, int> async_streams_ = {{nullptr, 0}};
};

// NOLINTNEXTLINE(performance-no-int-to-ptr)
inline void* pointer_to(Address address) { return reinterpret_cast<void*>(address); }
inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }
// As the journal has it.
std::string id_of(const void* pointer);

}  // namespace vramplan::standin
