version: 1
product: NVIDIA GeForce RTX 4090
sold_as: 24 GB
compute_capability: 8.9
sms: {value: 128, basis: published, source: public device queries}
memory: {value: 24564 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 25250627584
  high: 24210 MiB
  basis: published
  source: "public reports, CUDA 13.0, ECC off"
