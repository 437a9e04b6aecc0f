version: 1
product: NVIDIA B200
sold_as: 180 GB
compute_capability: 10.0
sms: {value: 148, basis: published, source: public device queries}
memory: {value: 183359 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 191502876672
  low: 182624 MiB
  high: 191514411008
  basis: published
  source: "openxla/xla b200.txtpb; the low bound is driver 595, which reserves 735 MiB"
