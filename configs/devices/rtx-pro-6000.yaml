version: 1
product: [NVIDIA RTX PRO 6000 Blackwell Workstation Edition, NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition]
sold_as: 96 GB
compute_capability: 12.0
sms: {value: 188, basis: published, source: public device queries}
memory: {value: 97887 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 97247 MiB
  high: 97250 MiB
  basis: published
  source: "ggml-org/llama.cpp pull 23604"
