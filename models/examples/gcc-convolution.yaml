# tools/offload/convolution.f90, as GCC builds it with OpenACC. With `--allocator gomp:directives=openmp` it is
# convolution_openmp.f90. A private array of 8 KiB costs 2 GiB on an H100 with the one, and nothing with the other.
version: 1
name: Convolution with GCC
allocator: gomp

params:
  nx: {default: 512, min: 1}
  ny: {default: 256, min: 1}
  window: {default: 512, min: 1, doc: complex numbers in each thread's private array}

buffers:
  data region: {shape: [64 * 9 + 1, ny, nx], dtype: c128}  # GCC puts all of a region's arrays in one block

kernels:
  convolve:
    block: 32
    registers: 82  # as GOMP_DEBUG=1 shows them for OpenMP, where they decide the number of teams
    scratch:
      window: window * sizeof(c128)
