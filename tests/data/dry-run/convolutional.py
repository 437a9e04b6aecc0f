"""Convolutional networks, whose need depends on cuDNN's workspaces. `convolutional.py NAME` trains one for four steps."""

import sys

import torch
import torchvision

# The batch, the picture's side, and the type of autocast.
NETWORKS = {
    "densenet121": (48, 224, None),
    "vgg16_bn": (40, 224, torch.bfloat16),
    "convnext_tiny": (56, 224, torch.bfloat16),
    "efficientnet_b2": (32, 260, None),
    "regnet_y_3_2gf": (64, 224, torch.float16),
    "resnet34": (24, 448, None),
    "wide_resnet50_2": (20, 288, torch.bfloat16),
    "mobilenet_v3_large": (96, 224, None),
    "resnet101": (28, 256, None),
    "resnext50_32x4d": (44, 224, torch.float16),
    "vgg11": (72, 224, None),
    "densenet169": (36, 224, torch.bfloat16),
    "efficientnet_v2_s": (24, 300, torch.bfloat16),
    "regnet_x_1_6gf": (80, 224, None),
    "shufflenet_v2_x2_0": (128, 224, None),
    "mnasnet1_3": (72, 224, torch.float16),
    "squeezenet1_1": (160, 224, None),
    "convnext_small": (20, 224, None),
}

batch, side, half = NETWORKS[sys.argv[1]]
model = torchvision.models.get_model(sys.argv[1]).cuda()
optimizer = torch.optim.AdamW(model.parameters())
for _ in range(4):
    pictures = torch.randn(batch, 3, side, side, device="cuda")
    labels = torch.randint(1000, (batch,), device="cuda")
    with torch.autocast("cuda", half, enabled=half is not None):
        loss = torch.nn.functional.cross_entropy(model(pictures), labels)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
torch.cuda.synchronize()
