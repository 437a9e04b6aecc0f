version: 1
product: NVIDIA TITAN Xp
sold_as: 12 GB
compute_capability: 6.1
sms: {value: 30, basis: published, source: public device queries}
memory: {value: 12288 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 12788498432
  low: 12189 MiB
  basis: published
  source: "public reports"
