version: 1
product: NVIDIA A40
sold_as: 48 GB
compute_capability: 8.6
sms: {value: 84, basis: published, source: public device queries}
memory: {value: 46068 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 45416 MiB
  high: 45498 MiB
  basis: published
  source: "public reports"
