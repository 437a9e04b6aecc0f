# Every key of version 1.
version: 1
name: Every key
params:
  n: {default: 1024, min: 1, max: 4096, doc: a side}
  dtype: {default: f32, choices: [f32, bf16]}
  widths: [n, 2 * n]
require: [n % 2 == 0]
allocator: {kind: pytorch, memory_fraction: 0.9, cublas_workspace: 4 MiB}
env: {PYTORCH_CUDA_ALLOC_CONF: "max_split_size_mb:128"}
context: {stack: 2048, heap: 16 MiB, streams: 2, libraries: {cublas: 2, cufft: 1}, overhead: 600 MiB}
granularity: {alignment: 512, page: 2 MiB, heap: 16}
ranks: 2
uncertainty: 10 MiB
buffers:
  plain: 3 MiB + rank
  direct: {size: 1 MiB, pooled: false}
  field: {shape: [n, n], dtype: dtype, pitched: true, category: fields, gpu: 0}
  copies: {size: 1000, count: device.sms, stream: 1, when: device.compute_capability >= 7}
kernels:
  fill:
    threads: n
    block: 128
    stack: 4096
    registers: 40
    shared: 1 KiB
    uses: [printf, assert]
    malloc: {history: {size: 64, count: 2, freed: false}}
    scratch: {private: {size: 256, per: thread}}
  clear: {grid: [8, 1, 1], block: 128, frees: [fill.history]}
routines:
  grow:
    - alloc: {pile: {size: bytes, keep: true}}
steps:
  - repeat: 2
    as: i
    steps:
      - alloc:
          act[i]: widths[i] * 1 KiB
        layer: i
      - {call: grow, with: {bytes: 5 MiB}}
  - phase: work
    steps: [{launch: fill}, {launch: clear}, {trace: trace.csv}]
  - alias: {saved: act}
  - free: [act, saved]
  - sync: true
  - release: true
