# Navier-Stokes in a periodic box, with cuFFT. On one GPU it is tools/solver/spectral.cu, and matches it.
# On several, each has a slab: it transforms its planes, trades them with all the others through NCCL, and transforms
# the lines that are left.
#
#   vramplan predict pseudo-spectral --set n=509 --device h100-80gb
version: 1
name: Pseudo-spectral solver
import: {grid: lib/decomposition}

params:
  n: {default: 256, min: 2, doc: cells along each side}
  nx: n
  ny: n
  nz: n
  split: {default: 1, max: 1}
  halo: {default: 0, max: 0}

let:
  fields: 3  # a vector's components, which are transformed together
  half: nz // 2 + 1
  lines: ceil_div(ny, gpus) * half  # along x, after the trade
  modes: max(grid.x * ny * half, nx * lines)
  is_alone: gpus == 1

ranks: gpus
context:
  libraries: [cufft]

buffers:
  velocity: {shape: [fields, grid.cells], dtype: f64}
  vorticity: {shape: [fields, grid.cells], dtype: f64}
  spectrum: {shape: [fields, modes], dtype: c128}
  midpoint: {shape: [fields, modes], dtype: c128}
  force: {shape: [fields, modes], dtype: c128}

kernels:
  advance: {threads: modes}

steps:
  - when: is_alone
    alloc:
      forward plan: {fft: {shape: [nx, ny, nz], type: d2z, batch: fields}}
      inverse plan: {fft: {shape: [nx, ny, nz], type: z2d, batch: fields}}
  - when: not is_alone
    alloc:
      forward plan of planes: {fft: {shape: [ny, nz], type: d2z, batch: fields * grid.x}}
      inverse plan of planes: {fft: {shape: [ny, nz], type: z2d, batch: fields * grid.x}}
      plan of lines: {fft: {shape: [nx], type: z2z, batch: fields * lines}}
      traded: {shape: [fields, modes], dtype: c128, category: communication}
  - {when: not is_alone, communicator: {peers: gpus - 1}}
  - launch: advance
