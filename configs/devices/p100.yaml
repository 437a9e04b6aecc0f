version: 1
product: [Tesla P100-SXM2-16GB, Tesla P100-PCIE-16GB]
sold_as: 16 GB
compute_capability: 6.0
sms: {value: 56, basis: published, source: public device queries}
memory: {value: 16384 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 17066885120
  basis: published
  source: "openxla/xla p100.txtpb"
