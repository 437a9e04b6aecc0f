version: 1
product: NVIDIA A10
sold_as: 24 GB
compute_capability: 8.6
sms: {value: 72, basis: published, source: public device queries}
memory: {value: 23028 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 23609475072
  basis: published
  source: "public report, CUDA 12.2"
