// Programs to try `record` and `dry-run` on. Each prints the most memory that it saw in use.
//
//   nvcc -O2 -arch=native -cudart shared -o graphs graphs.cu && ./graphs streams|kept|by-hand|pools|managed
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

constexpr size_t kMiB = 1 << 20;

size_t most_used = 0;

void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

void look() {
  size_t free = 0, total = 0;
  require(cudaMemGetInfo(&free, &total));
  most_used = std::max(most_used, total - free);
}

__global__ void linger() {
  for (const long long start = clock64(); clock64() - start < 200'000'000;) {
  }
}

__global__ void with_frame(int* out, int at) {
  int frame[1024];
  for (int i = 0; i < 1024; ++i) frame[i] = i * at;
  *out = frame[at];
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  require(cudaStreamCreate(&stream));
  return stream;
}

void launch(cudaGraph_t graph, cudaStream_t stream) {
  cudaGraphExec_t runnable = nullptr;
  require(cudaGraphInstantiate(&runnable, graph, 0));
  require(cudaGraphLaunch(runnable, stream));
  look();
}

void* launch_captured(cudaStream_t stream, size_t size, bool frees) {
  void* block = nullptr;
  cudaGraph_t graph = nullptr;
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  require(cudaMallocAsync(&block, size, stream));
  linger<<<1, 1, 0, stream>>>();
  if (frees) require(cudaFreeAsync(block, stream));
  require(cudaStreamEndCapture(stream, &graph));
  launch(graph, stream);
  return block;
}

// Eight graphs in one stream, and then in eight at once.
void streams() {
  const cudaStream_t one = new_stream();
  for (int i = 0; i < 8; ++i) launch_captured(one, 64 * kMiB, true);
  require(cudaDeviceSynchronize());
  require(cudaDeviceGraphMemTrim(0));
  for (int i = 0; i < 8; ++i) launch_captured(new_stream(), 64 * kMiB, true);
}

// Blocks that outlive their graphs.
void kept() {
  const cudaStream_t stream = new_stream();
  void* blocks[4];
  for (void*& block : blocks) block = launch_captured(stream, 300 * kMiB, false);
  for (void* block : blocks) require(cudaFreeAsync(block, stream));
}

void by_hand() {
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t allocation, kernel, release;
  cudaMemAllocNodeParams block{};
  block.poolProps.allocType = cudaMemAllocationTypePinned;
  block.poolProps.location.type = cudaMemLocationTypeDevice;
  block.bytesize = 500 * kMiB;
  require(cudaGraphCreate(&graph, 0));
  require(cudaGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &block));
  int at = 3;
  void* arguments[] = {&block.dptr, &at};
  const cudaKernelNodeParams work{reinterpret_cast<void*>(with_frame), dim3(1), dim3(32), 0, arguments, nullptr};
  require(cudaGraphAddKernelNode(&kernel, graph, &allocation, 1, &work));
  require(cudaGraphAddMemFreeNode(&release, graph, &kernel, 1, block.dptr));
  launch(graph, new_stream());
}

// Two stream-ordered pools, each of which keeps what it has had.
void pools() {
  for (int i = 0; i < 2; ++i) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    cudaMemPool_t pool = nullptr;
    unsigned long long everything = ~0ULL;
    void* block = nullptr;
    require(cudaMemPoolCreate(&pool, &properties));
    require(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &everything));
    require(cudaMallocFromPoolAsync(&block, 1000 * kMiB, pool, nullptr));
    require(cudaFreeAsync(block, nullptr));
  }
}

void managed() {
  for (const size_t size : {700 * kMiB, 33 * kMiB, 2500 * kMiB}) {
    void* block = nullptr;
    require(cudaMallocManaged(&block, size));
    require(cudaMemset(block, 1, size));
  }
}

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> programs = {
      {"streams", streams}, {"kept", kept}, {"by-hand", by_hand}, {"pools", pools}, {"managed", managed}};
  programs.at(argc > 1 ? argv[1] : "")();
  require(cudaDeviceSynchronize());
  look();
  std::printf("%zu\n", most_used);
}
