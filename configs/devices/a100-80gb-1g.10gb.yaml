version: 1
extends: a100-80gb
product: NVIDIA A100-SXM4-80GB MIG 1g.10gb
sms: {value: 14, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 9728 MiB, basis: published, source: public nvidia-smi mig -lgip output}
