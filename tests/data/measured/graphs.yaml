# Two graphs' allocation nodes beside plain buffers, with a loop inside one, and a trim.
buffers: {field: 300 MiB}
steps:
  - repeat: 3
    steps:
      - alloc: {a: {size: 100 MiB, pool: step}, b: {size: 7 MiB, pool: step}}
      - free: a
      - alloc: {c: {size: 250 MiB, pool: step}}
      - free: [b, c]
  - alloc: {d: {size: 90 MiB, pool: output}, plain: 40 MiB}
  - release
  - alloc: {later: 1 GiB}
