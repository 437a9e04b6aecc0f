version: 1
product: [Tesla V100-SXM2-16GB, Tesla V100-PCIE-16GB]
sold_as: 16 GB
compute_capability: 7.0
sms: {value: 80, basis: published, source: public device queries}
memory: {value: 16384 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 16128 MiB
  high: 16945512448
  basis: published
  source: "public report, CUDA 11.0; torch/cutorch issue 830"
