version: 1
product: NVIDIA A100-PCIE-40GB
sold_as: 40 GB
compute_capability: 8.0
sms: {value: 108, basis: published, source: public device queries}
memory: {value: 40960 MiB, basis: inferred, source: the SXM card's}
capacity:
  value: 42405855232
  low: 42285268992
  high: 42506321920
  basis: published
  source: "public reports, CUDA 11.0 to 13.0"
