version: 1
product: NVIDIA L4
sold_as: 24 GB
compute_capability: 8.9
sms: {value: 58, basis: published, source: public device queries}
memory: {value: 23034 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 23612293120
  high: 22565 MiB
  basis: published
  source: "public reports, ECC on"
