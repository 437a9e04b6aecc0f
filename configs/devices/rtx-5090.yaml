version: 1
product: NVIDIA GeForce RTX 5090
sold_as: 32 GB
compute_capability: 12.0
sms: {value: 170, basis: published, source: public device queries}
memory: {value: 32607 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 33668857856
  low: 33660534784
  high: 33677180928
  basis: published
  source: "public reports, CUDA 13.0; aikitoria/open-gpu-kernel-modules issue 1"
