version: 1
product: Tesla V100-PCIE-32GB
sold_as: 32 GB
compute_capability: 7.0
sms: {value: 80, basis: published, source: public device queries}
memory: {value: 32768 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 34072559616
  high: 34089730048
  basis: published
  source: "public reports, CUDA 10.2 and 12.4"
