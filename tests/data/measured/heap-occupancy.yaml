# The heap holds the blocks of the 33,792 threads that run at once with 200 registers, and not of the 67,584 with 128.
context: {heap: 8 MiB}
kernels:
  few: {threads: 1e6, block: 128, registers: 200, malloc: {work: 100}}
  many: {threads: 1e6, block: 128, registers: 128, malloc: {work: 100}}
