version: 1
product: NVIDIA H100 PCIe
sold_as: 80 GB
compute_capability: 9.0
sms: {value: 114, basis: published, source: public device queries}
memory: {value: 81559 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 84942979072
  basis: published
  source: "openxla/xla h100_pcie.txtpb"
