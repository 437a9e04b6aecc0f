allocator: {kind: cuda_async, release_threshold: 100 MB}
kernels:
  work: {threads: 1000, stack: 3000, scratch: {rows: {size: 40 kB, per: thread}}}
steps:
  - repeat: 12
    as: i
    steps:
      - alloc:
          part[i % 5]: {size: (i * 37 % 11 + 1) * 9 MB, stream: i % 3}
      - launch: work
        when: i % 4 == 1
      - sync: i % 3 == 2
  - free: part
  - release: true
