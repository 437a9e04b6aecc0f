version: 1
product: NVIDIA L40S
sold_as: 48 GB
compute_capability: 8.9
sms: {value: 142, basis: published, source: public device queries}
memory: {value: 46068 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 47576711168
  high: 45459 MiB
  basis: published
  source: "public report, CUDA 12.4, ECC on"
