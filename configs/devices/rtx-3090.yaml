version: 1
product: NVIDIA GeForce RTX 3090
sold_as: 24 GB
compute_capability: 8.6
sms: {value: 82, basis: published, source: public device queries}
memory: {value: 24576 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 25286672384
  low: 25206325248
  high: 25447170048
  basis: published
  source: "Jumperkables/cuda-benchmarking; bounds from other public reports"
