# Preconditioned conjugate gradients for a stencil's sparse matrix, in CSR, with a block of the grid on each GPU.
# Halos and sums go through NCCL.
#
#   vramplan solve conjugate-gradient --maximize n --device a100-80gb --gpus 16 --gpus-per-node 4
version: 1
name: Conjugate gradients
import: {grid: lib/decomposition}

params:
  n: {default: 192, min: 1, doc: unknowns along each side}
  nx: n
  ny: n
  nz: n
  points: {default: 27, choices: [7, 19, 27], doc: nonzeros in a row}
  dtype: {default: f64, choices: [f32, f64]}

let:
  nonzeros: points * grid.cells
  index: i32 if nonzeros < 2 ** 31 else i64

ranks: gpus
context:
  libraries: [cublas, cusparse]

buffers:
  values: {shape: [nonzeros], dtype: dtype, category: matrix}
  columns: {shape: [nonzeros], dtype: index, category: matrix}
  row offsets: {shape: [grid.cells + 1], dtype: index, category: matrix}
  diagonal: {shape: [grid.cells], dtype: dtype, category: matrix}
  direction: {shape: grid.padded_shape, dtype: dtype, category: vectors}
  other vectors: {shape: [grid.cells], dtype: dtype, count: 5, category: vectors}  # x, b, r, z and Ap
  halos: {shape: [grid.exchanged_cells], dtype: dtype, count: 2, category: communication}

kernels:
  multiply: {threads: grid.cells}

steps:
  - {when: gpus > 1, communicator: {peers: grid.neighbours}}
  - launch: multiply
