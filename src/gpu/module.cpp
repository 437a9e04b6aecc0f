#include "gpu/module.hpp"

#include <fmt/format.h>

#include <array>

#include "core/error.hpp"

namespace vramplan::gpu {

int compute_major() { return attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR); }

std::optional<Module> Module::load(const std::string& ptx) {
  std::array<char, 256> log{};
  std::array<CUjit_option, 2> options = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes the size in place of a pointer.
  std::array<void*, 2> values = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
  Module loaded;
  const Status status =
      VRAMPLAN_CUDA(cuModuleLoadDataEx, &loaded.module_, ptx.c_str(), 2, options.data(), values.data());
  if (status.code == CUDA_ERROR_INVALID_PTX)
    throw GpuError(fmt::format("the driver cannot compile a kernel: {}", log.data()));
  if (!status.granted() || !VRAMPLAN_CUDA(cuModuleGetFunction, &loaded.work_, loaded.module_, "work").granted())
    return std::nullopt;
  return loaded;
}

std::optional<Module> Module::load_stand_in(KernelTraits traits) {
  const std::optional<Module> first = load(stand_in_ptx(traits, compute_major()));
  const Bytes added = first ? first->frame() - round_up(traits.frame, 8) : 0;
  if (added <= 0 || added >= traits.frame) return first;
  VRAMPLAN_CUDA(cuModuleUnload, first->module_).check();
  traits.frame -= added;
  return load(stand_in_ptx(traits, compute_major()));
}

Bytes Module::frame() const {
  int bytes = 0;
  VRAMPLAN_CUDA(cuFuncGetAttribute, &bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, work_).check();
  return bytes;
}

Count Module::resident_blocks(Count block, Bytes shared) const {
  if (shared > kGiB) return 0;
  if (shared > attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)) {
    const Status opted = VRAMPLAN_CUDA(cuFuncSetAttribute, work_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                       static_cast<int>(shared));
    if (opted.code == CUDA_ERROR_INVALID_VALUE) return 0;
    opted.check();
  }
  int each = 0;
  VRAMPLAN_CUDA(cuOccupancyMaxActiveBlocksPerMultiprocessor, &each, work_, static_cast<int>(block),
                static_cast<std::size_t>(shared))
      .check();
  return Count{each} * attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
}

Status Module::launch(const char* entry, Count blocks, Count block, Bytes shared,
                      std::vector<std::int64_t> arguments) const {
  CUfunction function = nullptr;
  const Status found = VRAMPLAN_CUDA(cuModuleGetFunction, &function, module_, entry);
  if (found.code != CUDA_SUCCESS) return found;
  std::vector<void*> pointers;
  pointers.reserve(arguments.size());
  for (std::int64_t& argument : arguments) pointers.push_back(&argument);
  return VRAMPLAN_CUDA(cuLaunchKernel, function, static_cast<unsigned>(blocks), 1, 1, static_cast<unsigned>(block), 1,
                       1, static_cast<unsigned>(shared), nullptr, pointers.data(), nullptr);
}

CUdeviceptr Module::state_word(std::size_t word) const {
  CUdeviceptr start = 0;
  VRAMPLAN_CUDA(cuModuleGetGlobal, &start, nullptr, module_, "state").check();
  return start + word * sizeof(std::int64_t);
}

void Module::read_state(std::size_t first_word, std::span<std::int64_t> words) const {
  VRAMPLAN_CUDA(cuMemcpyDtoH, words.data(), state_word(first_word), words.size_bytes()).check();
}

void Module::write_state(std::size_t first_word, std::span<const std::int64_t> words) const {
  VRAMPLAN_CUDA(cuMemcpyHtoD, state_word(first_word), words.data(), words.size_bytes()).check();
}

}  // namespace vramplan::gpu
