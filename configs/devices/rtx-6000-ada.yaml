version: 1
product: NVIDIA RTX 6000 Ada Generation
sold_as: 48 GB
compute_capability: 8.9
sms: {value: 142, basis: published, source: public device queries}
memory: {value: 49140 MiB, basis: published, source: public nvidia-smi output}
capacity:
  value: 50865307648
  basis: published
  source: "unslothai/unsloth-zoo pull 1053"
