version: 1
extends: h100-80gb
product: NVIDIA H100 80GB HBM3 MIG 1g.20gb
sms: {value: 26, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 20096 MiB, basis: published, source: public nvidia-smi mig -lgip output}
