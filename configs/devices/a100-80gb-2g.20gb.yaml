version: 1
extends: a100-80gb
product: NVIDIA A100-SXM4-80GB MIG 2g.20gb
sms: {value: 28, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 19968 MiB, basis: published, source: public nvidia-smi mig -lgip output}
