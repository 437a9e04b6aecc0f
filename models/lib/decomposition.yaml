# A grid of cells that is shared out among the GPUs, one rank on each, with a halo round each rank's block.
# Where a side does not divide evenly, some ranks get one more layer. All the values here are of the fullest rank, so
# a model that uses them plans for that one on every GPU. It should have `ranks: gpus`.
version: 1

params:
  nx: {min: 1, doc: cells along x}
  ny: {default: 1, min: 1, doc: cells along y}
  nz: {default: 1, min: 1, doc: cells along z}
  split: {default: 3, min: 1, max: 3, doc: "along how many axes it is cut, from x on: 1 makes slabs, and 2 pencils"}
  processes: {default: "process_grid(gpus, split)", doc: "ranks along x, y and z; by default, as MPI_Dims_create chooses"}
  halo: {default: 1, min: 0, doc: layers of cells from each neighbour}
  periodic: {default: false, doc: whether the first and last ranks of an axis are neighbours}

require:
  - len(processes) == 3
  - processes[0] * processes[1] * processes[2] == gpus
  - processes[0] <= nx and processes[1] <= ny and processes[2] <= nz

let:
  x: ceil_div(nx, processes[0])
  y: ceil_div(ny, processes[1])
  z: ceil_div(nz, processes[2])
  cells: x * y * z

  # Each axis that the grid has gets a halo on both sides, from a neighbour or from a boundary.
  padded_x: x + (2 * halo if nx > 1 else 0)
  padded_y: y + (2 * halo if ny > 1 else 0)
  padded_z: z + (2 * halo if nz > 1 else 0)
  padded_shape: [padded_z, padded_y, padded_x]
  padded_cells: padded_x * padded_y * padded_z

  # The faces that have another rank behind them, and the cells that go through them in one exchange.
  faces_x: 0 if processes[0] == 1 else 2 if periodic or processes[0] > 2 else 1
  faces_y: 0 if processes[1] == 1 else 2 if periodic or processes[1] > 2 else 1
  faces_z: 0 if processes[2] == 1 else 2 if periodic or processes[2] > 2 else 1
  neighbours: min(faces_x, processes[0] - 1) + min(faces_y, processes[1] - 1) + min(faces_z, processes[2] - 1)
  exchanged_cells: halo * (faces_x * padded_y * padded_z + faces_y * padded_x * padded_z + faces_z * padded_x * padded_y)
