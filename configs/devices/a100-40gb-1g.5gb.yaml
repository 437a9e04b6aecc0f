version: 1
extends: a100-40gb
product: NVIDIA A100-SXM4-40GB MIG 1g.5gb
sms: {value: 14, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 4864 MiB, basis: published, source: public nvidia-smi mig -lgip output}
