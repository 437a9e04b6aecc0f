version: 1
extends: a100-40gb
product: NVIDIA A100-SXM4-40GB MIG 7g.40gb
sms: {value: 98, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 40192 MiB, high: 40448 MiB, basis: published, source: public nvidia-smi mig -lgip output}
