version: 1
extends: a100-40gb
product: NVIDIA A100-SXM4-40GB MIG 2g.10gb
sms: {value: 28, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 9856 MiB, high: 9984 MiB, basis: published, source: public nvidia-smi mig -lgip output}
