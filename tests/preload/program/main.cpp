// A CUDA program whose arguments say what it does: each is a verb, and most have a number of MiB after them.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int cublasCreate_v2(void** handle);
int cufftPlan2d(int* plan, int rows, int columns, int type);
int cusparseSpMV_bufferSize(void*, int, void*, void*, void*, void*, void*, int, int, std::size_t* size);
}
// NOLINTEND(readability-identifier-naming)

namespace {

constexpr int kZ2z = 0x69;

std::vector<void*> blocks;

void check(int status) {
  if (status == 0) return;
  std::cout << "error: " << cudaGetErrorString(static_cast<cudaError_t>(status)) << std::endl;
  std::exit(1);
}

void take(std::size_t size) { check(cudaMalloc(&blocks.emplace_back(), size)); }

void take_mapped(std::size_t size) {
  const CUmemAllocationProp properties{.location = {CU_MEM_LOCATION_TYPE_DEVICE}};
  CUmemGenericAllocationHandle memory = 0;
  CUdeviceptr address = 0;
  check(cuMemCreate(&memory, size, &properties, 0));
  check(cuMemAddressReserve(&address, size, 0, 0, 0));
  check(cuMemMap(address, size, 0, memory, 0));
  check(cuMemRelease(memory));
}

// It takes that much and frees it, and is launched on a new stream.
void launch_graph(std::size_t size) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  void* block = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(cudaMallocAsync(&block, size, stream));
  check(cudaFreeAsync(block, stream));
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&runnable, graph, 0));
  check(cudaGraphLaunch(runnable, stream));
}

void describe_card(std::size_t /*unused*/) {
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, 0));
  std::cout << card.name << ' ' << card.major << '.' << card.minor << ' ' << card.multiProcessorCount << ' '
            << card.sharedMemPerBlockOptin << ' ' << card.totalGlobalMem << '\n';
}

void take_half_of_free(std::size_t /*unused*/) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  take(free / 2);
}

void read_count(std::size_t size) {
  int count = 0;
  check(cudaMemset(blocks.back(), 1, size));
  check(cudaMemcpy(&count, blocks.back(), sizeof(count), cudaMemcpyDeviceToHost));
}

void take_in_child(std::size_t size) {
  if (fork() == 0) {
    take(size);
    _exit(0);
  }
  wait(nullptr);
}

void ask_size(std::size_t size) {
  check(cusparseSpMV_bufferSize(nullptr, 0, nullptr, nullptr, nullptr, nullptr, nullptr, 0, 0, &size));
  take(size);
}

}  // namespace

int main(int argc, char** argv) {
  int plan = 0;
  const void* table = nullptr;
  const std::map<std::string, std::function<void(std::size_t)>> verbs = {
      {"take", take},
      {"try", [](std::size_t size) { cudaMalloc(&blocks.emplace_back(), size); }},
      {"free", [](std::size_t) { check(cudaFree(blocks.back())); }},
      {"async", [](std::size_t size) { check(cudaMallocAsync(&blocks.emplace_back(), size, nullptr)); }},
      {"mapped", take_mapped},
      {"managed", [](std::size_t size) { check(cudaMallocManaged(&blocks.emplace_back(), size)); }},
      {"graph", launch_graph},
      {"sync", [](std::size_t) { check(cudaDeviceSynchronize()); }},
      {"trim", [](std::size_t) { check(cudaDeviceGraphMemTrim(0)); }},
      {"half", take_half_of_free},
      {"child", take_in_child},
      {"gpu", [](std::size_t size) { check(cudaSetDevice(static_cast<int>(size >> 20))); }},
      {"stack", [](std::size_t size) { check(cudaDeviceSetLimit(cudaLimitStackSize, size >> 10)); }},
      {"cublas", [](std::size_t) { check(cublasCreate_v2(&blocks.emplace_back())); }},
      {"fft", [&](std::size_t) { check(cufftPlan2d(&plan, 9100, 9100, kZ2z)); }},
      {"ask", ask_size},
      {"read", read_count},
      {"describe", describe_card},
      {"private", [&](std::size_t) { check(cuGetExportTable(&table, nullptr)); }},
      {"write", [](std::size_t) { std::ofstream("result.txt") << "pretend"; }},
      {"fail", [](std::size_t) { check(cudaErrorInvalidValue); }},
      {"hang", [](std::size_t) { pause(); }}};
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    const std::size_t equals = word.find('=');
    verbs.at(word.substr(0, equals))(equals == std::string::npos ? 0 : std::stoul(word.substr(equals + 1)) << 20);
  }
}
