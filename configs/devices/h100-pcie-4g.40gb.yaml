version: 1
extends: h100-pcie
product: NVIDIA H100 PCIe MIG 4g.40gb
sms: {value: 62, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 40192 MiB, basis: published, source: public nvidia-smi mig -lgip output}
