version: 1
extends: h100-80gb
product: NVIDIA H100 80GB HBM3 MIG 7g.80gb
sms: {value: 132, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 81152 MiB, basis: published, source: public nvidia-smi mig -lgip output}
