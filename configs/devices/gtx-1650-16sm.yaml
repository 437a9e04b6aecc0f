version: 1
product: NVIDIA GeForce GTX 1650 (16 SMs)
sold_as: 4 GB
compute_capability: 7.5
sms: {value: 16, basis: published, source: public device queries}
memory: {value: 4096 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 4101898240
  low: 3896180736
  basis: published
  source: "public report, CUDA 11.3; the low bound is the 14-SM card's on CUDA 13.0"
