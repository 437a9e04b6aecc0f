# Lattice Boltzmann on a block of the grid for each GPU, with CUDA-aware MPI between them.
#
#   vramplan solve lattice-boltzmann:n=1536 --minimize gpus --device a100-40gb --gpus-per-node 4
version: 1
name: Lattice Boltzmann
import: {grid: lib/decomposition}

params:
  n: {default: 384, min: 1, doc: cells along each side}
  nx: n
  ny: n
  nz: n
  velocities: {default: 19, choices: [15, 19, 27], doc: the Q of D3Q19}
  dtype: {default: f32, choices: [f16, f32, f64], doc: of the populations}
  lattices: {default: 2, min: 1, max: 2, doc: 1 where it streams in place}

let:
  crossing: 9 if velocities == 27 else 5  # the populations that leave through one face

ranks: gpus
context:
  libraries: {mpi: gpus > 1}

buffers:
  populations: {shape: [velocities, grid.padded_cells], dtype: dtype, count: lattices}
  density and velocity: {shape: [4, grid.cells], dtype: f32}
  flags: {shape: grid.padded_shape, dtype: u8}
  halos: {shape: [crossing, grid.exchanged_cells], dtype: dtype, count: 2, category: communication}  # out, and in

kernels:
  collide and stream: {threads: grid.cells}
