version: 1
product: NVIDIA GeForce RTX 4060 Ti
sold_as: 8 GB
compute_capability: 8.9
sms: {value: 34, basis: published, source: public device queries}
memory: {value: 8188 MiB, basis: published, source: public nvidia-smi output}
