version: 1
product: Tesla T4
sold_as: 16 GB
compute_capability: 7.5
sms: {value: 40, basis: published, source: public device queries}
memory: {value: 15360 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 15642329088
  low: 14912 MiB
  high: 15843721216
  basis: published
  source: "public reports, ECC on; driver 555.42.02"
