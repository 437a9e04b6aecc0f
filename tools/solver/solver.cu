// A program to try `record` and `learn` on: reaction and diffusion on an n x n x n periodic grid. Diffusion is done in
// Fourier space by cuFFT, each cell's reaction keeps a large array, and cuBLAS takes the norm.
//
//   nvcc -O2 -arch=native -o solver solver.cu -lcufft -lcublas && ./solver N STEPS
#include <cublas_v2.h>
#include <cufft.h>

#include <cstdio>
#include <cstdlib>

constexpr int kHistory = 2048;
constexpr int kBlock = 256;

void require(int status, const char* what) {
  if (status == 0) return;
  std::fprintf(stderr, "%s failed with %d\n", what, status);
  std::exit(1);
}

__device__ size_t thread_index() { return blockIdx.x * size_t{kBlock} + threadIdx.x; }

__global__ void seed(double* field, size_t cells) {
  if (const size_t cell = thread_index(); cell < cells) field[cell] = 0.5 + 0.25 * sin(0.37 * cell);
}

__global__ void add_halo(const double* field, double* padded, size_t n) {
  const size_t cell = thread_index(), side = n + 2;
  if (cell >= side * side * side) return;
  const auto inner = [&](size_t at) { return (at % side + n - 1) % n; };
  padded[cell] = field[(inner(cell / side / side) * n + inner(cell / side)) * n + inner(cell)];
}

// The array is indexed by the data, so it cannot stay in registers.
__global__ void react(const double* padded, double* field, size_t n, int substeps) {
  const size_t cell = thread_index(), side = n + 2;
  if (cell >= n * n * n) return;
  double history[kHistory];
  history[0] = padded[((cell / n / n + 1) * side + cell / n % n + 1) * side + cell % n + 1];
  for (int at = 1; at < substeps; ++at) history[at] = history[at - 1] + 0.01 * history[at / 2] * (1 - history[at - 1]);
  field[cell] = history[substeps - 1];
}

__global__ void diffuse(cufftDoubleComplex* spectrum, size_t modes, size_t n) {
  const size_t mode = thread_index();
  if (mode >= modes) return;
  const double wave = mode % (n / 2 + 1), factor = exp(-1e-4 * wave * wave) / (double(n) * n * n);
  spectrum[mode].x *= factor;
  spectrum[mode].y *= factor;
}

template <typename Element>
Element* device_array(size_t count) {
  Element* array = nullptr;
  require(cudaMalloc(&array, count * sizeof(Element)), "cudaMalloc");
  return array;
}

unsigned blocks(size_t threads) { return (threads + kBlock - 1) / kBlock; }

int main(int argc, char** argv) {
  require(argc != 3, "reading N and STEPS");
  const size_t n = std::atoi(argv[1]), cells = n * n * n, modes = n * n * (n / 2 + 1);
  const size_t padded_cells = (n + 2) * (n + 2) * (n + 2);
  auto* field = device_array<double>(cells);
  auto* start = device_array<double>(cells);
  auto* padded = device_array<double>(padded_cells);
  auto* spectrum = device_array<cufftDoubleComplex>(modes);
  cufftHandle forward = 0, inverse = 0;
  require(cufftPlan3d(&forward, n, n, n, CUFFT_D2Z), "cufftPlan3d");
  require(cufftPlan3d(&inverse, n, n, n, CUFFT_Z2D), "cufftPlan3d");
  cublasHandle_t blas = nullptr;
  require(cublasCreate(&blas), "cublasCreate");

  seed<<<blocks(cells), kBlock>>>(field, cells);
  require(cudaMemcpy(start, field, cells * sizeof(double), cudaMemcpyDeviceToDevice), "cudaMemcpy");
  double norm = 0;
  for (int step = 0; step < std::atoi(argv[2]); ++step) {
    add_halo<<<blocks(padded_cells), kBlock>>>(field, padded, n);
    react<<<blocks(cells), kBlock>>>(padded, field, n, 8);
    require(cufftExecD2Z(forward, field, spectrum), "cufftExecD2Z");
    diffuse<<<blocks(modes), kBlock>>>(spectrum, modes, n);
    require(cufftExecZ2D(inverse, spectrum, field), "cufftExecZ2D");
    require(cublasDnrm2_64(blas, cells, field, 1, &norm), "cublasDnrm2");
  }
  double overlap = 0;
  require(cublasDdot_64(blas, cells, field, 1, start, 1, &overlap), "cublasDdot");
  size_t free = 0, total = 0;
  cudaMemGetInfo(&free, &total);
  std::printf("norm %g, overlap with the start %g, used %zu\n", norm, overlap, total - free);
}
