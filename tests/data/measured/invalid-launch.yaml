# 1,024 threads of 72 registers do not fit in a block. The run goes on, with the largest heap and a large frame.
context: {heap: 20 GiB}
kernels:
  too_wide: {grid: 1, block: 1024, registers: 72}
  deep: {grid: 1, block: 32, stack: 200_001, uses: [printf, assert], malloc: {big: 1 MB}}
