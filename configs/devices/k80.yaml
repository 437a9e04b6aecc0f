version: 1
product: Tesla K80
sold_as: 12 GB
compute_capability: 3.7
sms: {value: 13, basis: published, source: public device queries}
memory: {value: 11441 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 11996954624
  low: 11995578368
  basis: published
  source: "one of the board's two GPUs, ECC on; rcgsheffield/sheffield_hpc pull 1030"
