version: 1
model: model.yaml
device: [profile.yaml]
gpus: 2
occupied: 1 GiB
margin: 5%
set: {n: 2048}
allocator: {kind: pytorch, memory_fraction: 0.5}
env: {PYTORCH_CUDA_ALLOC_CONF: "expandable_segments:True"}
layers: [1, 1]
max-events: 1000000
no-advice: true
strict: true
format: json
