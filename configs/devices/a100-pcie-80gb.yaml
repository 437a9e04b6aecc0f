version: 1
product: NVIDIA A100 80GB PCIe
sold_as: 80 GB
compute_capability: 8.0
sms: {value: 108, basis: published, source: public device queries}
memory: {value: 81920 MiB, basis: inferred, source: the SXM card's}
capacity:
  value: 84974239744
  basis: published
  source: "public report, CUDA 12.4"
