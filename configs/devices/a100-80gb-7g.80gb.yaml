version: 1
extends: a100-80gb
product: NVIDIA A100-SXM4-80GB MIG 7g.80gb
sms: {value: 98, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 80896 MiB, basis: published, source: public nvidia-smi mig -lgip output}
