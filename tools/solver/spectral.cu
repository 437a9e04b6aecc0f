// The program that the model `pseudo-spectral` describes, on one GPU: Navier-Stokes in a periodic box of n x n x n
// cells, with the midpoint rule. It prints the memory in use at its end.
//
//   nvcc -O2 -arch=native -o spectral spectral.cu -lcufft && ./spectral N
#include <cufft.h>

#include <cstdio>
#include <cstdlib>

using Complex = cufftDoubleComplex;

constexpr int kBlock = 256;
constexpr double kViscosity = 1e-3;
constexpr double kStep = 1e-3;

void require(int status, const char* what) {
  if (status == 0) return;
  std::fprintf(stderr, "%s failed with %d\n", what, status);
  std::exit(1);
}

struct Box {
  size_t n;

  __host__ __device__ size_t cells() const { return n * n * n; }
  __host__ __device__ size_t modes() const { return n * n * (n / 2 + 1); }
  __device__ double wave(size_t mode, int axis) const {
    const size_t half = n / 2 + 1, at = axis == 0 ? mode / half / n : axis == 1 ? mode / half % n : mode % half;
    return at <= n / 2 ? double(at) : double(at) - n;
  }
};

__device__ size_t thread_index() { return blockIdx.x * size_t{kBlock} + threadIdx.x; }

__global__ void curl(Box box, const Complex* u, Complex* out) {
  const size_t mode = thread_index(), modes = box.modes();
  for (int axis = 0; axis < 3 && mode < modes; ++axis) {
    const int a = (axis + 1) % 3, b = (axis + 2) % 3;
    const Complex ua = u[a * modes + mode], ub = u[b * modes + mode];
    const double ka = box.wave(mode, a), kb = box.wave(mode, b);
    out[axis * modes + mode] = {kb * ua.y - ka * ub.y, ka * ub.x - kb * ua.x};
  }
}

__global__ void cross(Box box, double* u, const double* w) {
  const size_t x = thread_index(), y = x + box.cells(), z = y + box.cells();
  if (x >= box.cells()) return;
  const double ux = u[x], uy = u[y], uz = u[z], scale = 1.0 / box.cells();
  u[x] = scale * (uy * w[z] - uz * w[y]);
  u[y] = scale * (uz * w[x] - ux * w[z]);
  u[z] = scale * (ux * w[y] - uy * w[x]);
}

// Takes the pressure's part out of the force, and steps from `start`.
__global__ void advance(Box box, const Complex* start, const Complex* force, double time, Complex* out) {
  const size_t mode = thread_index(), modes = box.modes();
  if (mode == 0 || mode >= modes) return;
  double square = 0;
  Complex along{};
  for (int axis = 0; axis < 3; ++axis) {
    const double k = box.wave(mode, axis);
    square += k * k;
    along = {along.x + k * force[axis * modes + mode].x, along.y + k * force[axis * modes + mode].y};
  }
  for (int axis = 0; axis < 3; ++axis) {
    const size_t at = axis * modes + mode;
    const double share = box.wave(mode, axis) / square, decay = exp(-kViscosity * square * time);
    out[at] = {decay * (start[at].x + time * (force[at].x - share * along.x)),
               decay * (start[at].y + time * (force[at].y - share * along.y))};
  }
}

template <typename Element>
Element* vector_field(size_t count) {
  Element* array = nullptr;
  require(cudaMalloc(&array, 3 * count * sizeof(Element)), "cudaMalloc");
  require(cudaMemset(array, 0, 3 * count * sizeof(Element)), "cudaMemset");
  return array;
}

cufftHandle plan_of(int n, cufftType type) {
  cufftHandle plan = 0;
  long long sides[] = {n, n, n};
  size_t workspace = 0;
  require(cufftCreate(&plan), "cufftCreate");
  require(cufftMakePlanMany64(plan, 3, sides, nullptr, 1, 0, nullptr, 1, 0, type, 3, &workspace),
          "cufftMakePlanMany64");
  return plan;
}

unsigned blocks(size_t threads) { return (threads + kBlock - 1) / kBlock; }

int main(int argc, char** argv) {
  require(argc != 2, "reading N");
  const Box box{std::strtoul(argv[1], nullptr, 10)};
  auto* velocity = vector_field<double>(box.cells());
  auto* vorticity = vector_field<double>(box.cells());
  auto* spectrum = vector_field<Complex>(box.modes());
  auto* midpoint = vector_field<Complex>(box.modes());
  auto* force = vector_field<Complex>(box.modes());
  const cufftHandle forward = plan_of(box.n, CUFFT_D2Z), inverse = plan_of(box.n, CUFFT_Z2D);

  const auto stage = [&](const Complex* from, double time, Complex* to) {
    require(cudaMemcpy(force, from, 3 * box.modes() * sizeof(Complex), cudaMemcpyDeviceToDevice), "cudaMemcpy");
    require(cufftExecZ2D(inverse, force, velocity), "cufftExecZ2D");
    curl<<<blocks(box.modes()), kBlock>>>(box, from, force);
    require(cufftExecZ2D(inverse, force, vorticity), "cufftExecZ2D");
    cross<<<blocks(box.cells()), kBlock>>>(box, velocity, vorticity);
    require(cufftExecD2Z(forward, velocity, force), "cufftExecD2Z");
    advance<<<blocks(box.modes()), kBlock>>>(box, spectrum, force, time, to);
  };
  stage(spectrum, kStep / 2, midpoint);
  stage(midpoint, kStep, spectrum);
  require(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  size_t free = 0, total = 0;
  cudaMemGetInfo(&free, &total);
  std::printf("%zu,%zu\n", box.n, total - free);
}
