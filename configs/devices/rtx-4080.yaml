version: 1
product: NVIDIA GeForce RTX 4080
sold_as: 16 GB
compute_capability: 8.9
sms: {value: 76, basis: published, source: public device queries}
memory: {value: 16376 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 16049 MiB
  basis: published
  source: "public report"
