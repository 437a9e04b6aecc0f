version: 1
extends: h100-80gb
product: NVIDIA H100 80GB HBM3 MIG 1g.10gb
sms: {value: 16, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 9984 MiB, basis: published, source: public nvidia-smi mig -lgip output}
