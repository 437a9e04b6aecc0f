version: 1
product: NVIDIA A100-SXM4-40GB
sold_as: 40 GB
compute_capability: 8.0
sms: {value: 108, basis: published, source: public device queries}
memory: {value: 40960 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 42298834944
  high: 40536 MiB
  basis: published
  source: "openxla/xla a100_sxm_40.txtpb; the high bound is drivers 460 and 470"
