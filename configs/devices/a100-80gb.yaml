version: 1
product: NVIDIA A100-SXM4-80GB
sold_as: 80 GB
compute_capability: 8.0
sms: {value: 108, basis: published, source: public device queries}
memory: {value: 81920 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 84987740160
  high: 85100068864
  basis: published
  source: "public report, CUDA 12.2; openxla/xla a100_sxm_80.txtpb"
