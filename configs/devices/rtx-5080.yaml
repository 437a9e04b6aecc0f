version: 1
product: NVIDIA GeForce RTX 5080
sold_as: 16 GB
compute_capability: 12.0
sms: {value: 84, basis: published, source: public device queries}
memory: {value: 16303 MiB, basis: published, source: public nvidia-smi output}
