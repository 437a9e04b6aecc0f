# On 270,336 threads, these frames make local memory end at each sixteenth of a page, the whole page among them.
kernels:
  deeper: {grid: 1, block: 32, stack: 1040 + 16 * i}
steps:
  - repeat: 18
    as: i
    steps: [{launch: deeper}]
