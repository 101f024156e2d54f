"""The network: a few convolutions over the energy images, pooled into horizontal strips."""

import torch
from torch import Tensor, nn

from gaitway.silhouette.images import SHAPE

# A strip is two rows of features, each of which stands for two rows of the images.
STRIPS = 16
CHANNELS = 2 * 64
FEATURES = STRIPS * CHANNELS
# Brings the three numbers of `Camera.view` to about -1 to 1.
VIEW_MIDDLES, VIEW_SPREADS = torch.tensor([45, 0, 10]), torch.tensor([30, 1, 15])

Pair = tuple[int, int]


class Layer(nn.Module):
    """A convolution, batch normalisation and ReLU. Its kernels form a matrix, as Muon needs."""

    def __init__(self, inputs: int, outputs: int, kernel: Pair, stride: Pair = (1, 1)) -> None:
        super().__init__()
        self.shape, self.stride = (outputs, *kernel, inputs), stride
        self.padding = [(size - 1) // 2 for size in kernel]
        self.kernels = nn.Linear(inputs * kernel[0] * kernel[1], outputs, bias=False).weight
        self.normalise = nn.BatchNorm2d(outputs)

    def forward(self, images: Tensor) -> Tensor:
        kernels = self.kernels.view(self.shape).permute(0, 3, 1, 2)
        convolved = nn.functional.conv2d(images, kernels, None, self.stride, self.padding)
        return self.normalise(convolved).relu_()


class Network(nn.Module):
    """Turns (walks, *SHAPE) into (walks, FEATURES), strip by strip from the head down."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Layer(SHAPE[0], 32, (4, 4), stride=(2, 2)),
            Layer(32, 48, (3, 3), stride=(1, 2)),
            Layer(48, 48, (3, 3)),
            # These stay within a strip. Strips that see the whole body do worse on real walks.
            Layer(48, 96, (1, 3)),
            Layer(96, CHANNELS // 2, (1, 3)),
        )

    def forward(self, images: Tensor) -> Tensor:
        return self.layers(images).permute(0, 2, 3, 1).mean(dim=2).flatten(1)


class Loss(nn.Module):
    """The supervised contrastive loss for each strip and for all together, and the view's error."""

    def __init__(self, width: int = 32, temperature: float = 0.07) -> None:
        super().__init__()
        self.normalise = nn.BatchNorm1d(FEATURES)
        self.projections = nn.Parameter(0.05 * torch.randn(STRIPS, CHANNELS, width))
        self.view = nn.Linear(FEATURES, len(VIEW_MIDDLES))
        self.temperature = temperature

    def forward(self, features: Tensor, people: Tensor, views: Tensor) -> Tensor:
        features = self.normalise(features)
        strips = features.unflatten(1, (STRIPS, CHANNELS)).transpose(0, 1)
        vectors = nn.functional.normalize(strips @ self.projections, dim=2)
        cosines = vectors @ vectors.mT
        itself = torch.eye(len(people))
        logits = torch.cat([cosines, 2 * cosines.mean(dim=0, keepdim=True)]) / self.temperature
        chances = (logits - 1e4 * itself).log_softmax(dim=2).mean(dim=0)
        pairs = (people[:, None] == people).float() - itself
        view_error = nn.functional.smooth_l1_loss(
            0.2 * self.view(features), (views - VIEW_MIDDLES) / VIEW_SPREADS, beta=0.2
        )
        return 0.3 * view_error - (chances * pairs).sum() / pairs.sum()
