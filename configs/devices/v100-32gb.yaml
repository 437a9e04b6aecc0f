version: 1
product: Tesla V100-SXM2-32GB
sold_as: 32 GB
compute_capability: 7.0
sms: {value: 80, basis: published, source: public device queries}
memory: {value: 32768 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 34089730048
  low: 34058272768
  high: 34089926656
  basis: published
  source: "public reports, CUDA 10.0 to 11.6"
