version: 1
product: NVIDIA GeForce GTX 1650
sold_as: 4 GB
compute_capability: 7.5
sms: {value: 14, basis: published, source: public device queries}
memory: {value: 4096 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 4093050880
  low: 3896180736
  basis: published
  source: "public reports, CUDA 11.0; the low bound is CUDA 13.0"
