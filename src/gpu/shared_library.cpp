#include "gpu/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "core/error.hpp"

namespace vramplan::gpu {

SharedLibrary::SharedLibrary(const char* file, const char* what_it_is) : handle_(dlopen(file, RTLD_NOW)) {
  if (handle_ == nullptr) throw GpuError(fmt::format("cannot load {}: {}", what_it_is, dlerror()));
}

bool SharedLibrary::has(const char* name) const { return dlsym(handle_, name) != nullptr; }

void* SharedLibrary::symbol(const char* name) const {
  void* found = dlsym(handle_, name);
  if (found == nullptr) throw GpuError(fmt::format("the NVIDIA driver is too old: it has no {}", name));
  return found;
}

}  // namespace vramplan::gpu
