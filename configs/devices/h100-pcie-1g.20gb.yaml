version: 1
extends: h100-pcie
product: NVIDIA H100 PCIe MIG 1g.20gb
sms: {value: 14, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 19968 MiB, basis: published, source: public nvidia-smi mig -lgip output}
