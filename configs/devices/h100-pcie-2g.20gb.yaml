version: 1
extends: h100-pcie
product: NVIDIA H100 PCIe MIG 2g.20gb
sms: {value: 30, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 19968 MiB, basis: published, source: public nvidia-smi mig -lgip output}
