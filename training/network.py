"""The network: a few convolutions over the energy images, pooled into horizontal strips."""

import torch
from torch import Tensor, nn

from gaitway.silhouette.images import SHAPE

STRIPS = 16
CHANNELS = 128
FEATURES = STRIPS * CHANNELS


def _layer(inputs: int, outputs: int, kernel: tuple[int, int], stride: int = 1) -> nn.Sequential:
    padding = [(size - 1) // 2 for size in kernel]
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):
    """Turns (walks, *SHAPE) into (walks, FEATURES), strip by strip from the head down."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _layer(SHAPE[0], 32, (4, 4), stride=2),
            _layer(32, 64, (3, 3), stride=2),
            _layer(64, 64, (3, 3)),
            # These stay within a strip. Strips that see the whole body do worse on real walks.
            _layer(64, 96, (1, 3)),
            _layer(96, CHANNELS, (1, 3)),
        )

    def forward(self, images: Tensor) -> Tensor:
        return self.layers(images).permute(0, 2, 3, 1).mean(dim=2).flatten(1)


class ContrastiveLoss(nn.Module):
    """The supervised contrastive loss, for each strip and for all of them together."""

    def __init__(self, width: int = 32, temperature: float = 0.1) -> None:
        super().__init__()
        self.normalise = nn.BatchNorm1d(FEATURES)
        self.projections = nn.Parameter(0.05 * torch.randn(STRIPS, CHANNELS, width))
        self.temperature = temperature

    def forward(self, features: Tensor, people: Tensor) -> Tensor:
        strips = self.normalise(features).unflatten(1, (STRIPS, CHANNELS)).transpose(0, 1)
        vectors = nn.functional.normalize(strips @ self.projections, dim=2)
        cosines = vectors @ vectors.transpose(1, 2)
        itself = torch.eye(len(people), dtype=torch.bool)
        logits = torch.cat([cosines, 2 * cosines.mean(dim=0, keepdim=True)]) / self.temperature
        chances = logits.masked_fill(itself, -1e4).log_softmax(dim=2)
        return -chances[:, (people[:, None] == people) & ~itself].mean()
