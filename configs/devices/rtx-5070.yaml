version: 1
product: NVIDIA GeForce RTX 5070
sold_as: 12 GB
compute_capability: 12.0
sms: {value: 48, basis: published, source: public device queries}
memory: {value: 12227 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 11774 MiB
  basis: published
  source: "public report"
