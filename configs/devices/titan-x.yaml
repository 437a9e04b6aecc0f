version: 1
product: GeForce GTX TITAN X
sold_as: 12 GB
compute_capability: 5.2
sms: {value: 24, basis: published, source: public device queries}
memory: {value: 12287 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 12799574016
  low: 12797607936
  high: 12884180992
  basis: published
  source: "NVIDIA/DIGITS issue 1294; bounds from other public reports"
