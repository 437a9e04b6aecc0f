version: 1
extends: a100-80gb
product: NVIDIA A100-SXM4-80GB MIG 3g.40gb
sms: {value: 42, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 40192 MiB, basis: published, source: public nvidia-smi mig -lgip output}
