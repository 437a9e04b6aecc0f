version: 1
extends: h100-80gb
product: NVIDIA H100 80GB HBM3 MIG 3g.40gb
sms: {value: 60, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 40448 MiB, basis: published, source: public nvidia-smi mig -lgip output}
