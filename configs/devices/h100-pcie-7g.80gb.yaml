version: 1
extends: h100-pcie
product: NVIDIA H100 PCIe MIG 7g.80gb
sms: {value: 114, basis: published, source: public nvidia-smi mig -lgip output}
capacity: {value: 80896 MiB, basis: published, source: public nvidia-smi mig -lgip output}
