version: 1
extends: a100-80gb
product: NVIDIA A100-SXM4-80GB MIG 4g.40gb
sms: {value: 56, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 40192 MiB, basis: published, source: public nvidia-smi mig -lgip output}
