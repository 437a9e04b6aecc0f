version: 1
extends: a100-40gb
product: NVIDIA A100-SXM4-40GB MIG 4g.20gb
sms: {value: 56, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 19968 MiB, high: 20096 MiB, basis: published, source: public nvidia-smi mig -lgip output}
