version: 1
product: [NVIDIA GH200 480GB, NVIDIA GH200 120GB]
sold_as: 96 GB
compute_capability: 9.0
sms: {value: 132, basis: published, source: public device queries}
memory: {value: 97871 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 96768 MiB
  basis: published
  source: "public report, CUDA 12.9"
