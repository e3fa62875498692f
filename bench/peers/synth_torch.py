"""Time the `fast` recipe written in PyTorch, as a GPU baseline for `julesz-bench synth/fast/rgb`.

It takes the same steps with the same sizes, in half precision, as cuDNN convolutions and batched tensor
operations. The output's side is a multiple of 32.
"""

import argparse
import json
import math
import statistics
import time
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

PATCH, FILTERS, BINS, TEXTONS, DIMENSIONS = 8, 32, 32, 1024, 16
# For each level, coarsest first: the steps, the stride of M, and the stride of T and I.
STAGES = [("MMT" * 8, 2, 2), ("IMIMI", 4, 2), ("II", 4, 4), ("IM", 4, 4)]


@dataclass
class Labels:
    corners: Tensor  # rows x columns x 2, in the exemplar
    stride: int
    offset: Tensor


def padded(image: Tensor, offset: Tensor, stride: int) -> Tensor:
    """Unroll the torus from `offset` on, far enough for every patch."""
    rolled = image.roll((-offset).tolist(), (2, 3))
    return functional.pad(rolled, (0, PATCH - stride, 0, PATCH - stride), mode="circular")


def folded(sums: Tensor, offset: Tensor, stride: int) -> Tensor:
    """Wrap overlapping sums back onto the torus."""
    rim = PATCH - stride
    sums[:, :, :rim] += sums[:, :, -rim:]
    sums[..., :rim] += sums[..., -rim:]
    return sums[:, :, :-rim, :-rim].roll(offset.tolist(), (2, 3))


def sample(values: Tensor, limit: int) -> Tensor:
    """Take at most `limit` of the last axis."""
    count = values.shape[-1]
    return values if count <= limit else values[..., torch.randint(count, (limit,), device=values.device)]


def draw_filters(deviations: Tensor) -> Tensor:
    device = deviations.device
    draws = torch.rand(7, FILTERS, 1, 1, device=device)
    axis = torch.arange(PATCH, device=device)
    down, across = axis[:, None] - 1 - 5 * draws[0], axis - 1 - 5 * draws[1]
    wavelength = 2 * 8 ** draws[2]
    spread = (across**2 + down**2) / 2 / (wavelength * (0.2 + 0.25 * draws[3])) ** 2
    along = across * torch.cos(math.pi * draws[4]) + down * torch.sin(math.pi * draws[4])
    wave = torch.cos(2 * math.pi * (along / wavelength + draws[5]))
    shapes = torch.exp(-spread) * torch.where(draws[6] < 0.8, wave, 1 - spread)
    colours = torch.randn(FILTERS, len(deviations), device=device) * deviations
    return functional.normalize((colours[..., None, None] * shapes[:, None]).flatten(1))


def match_marginals(image: Tensor, patches: Tensor, deviations: Tensor, stride: int) -> Tensor:
    bank = draw_filters(deviations)
    duals = 1.1 * torch.linalg.solve_ex(bank @ bank.T + 0.1 * torch.eye(FILTERS, device=bank.device), bank)[0]
    target = (bank @ sample(patches.T, 8192).float()).sort().values
    span = target[:, -1:] - target[:, :1]
    low, width = target[:, :1] - 0.1 * span, 1.2 * span / BINS
    offset, shape = torch.randint(PATCH, (2,)), (FILTERS, -1, PATCH, PATCH)
    maps = functional.conv2d(padded(image, offset, stride), bank.to(image.dtype).view(shape), stride=stride)
    responses = maps.reshape(FILTERS, -1)
    places = ((responses - low) / width).clamp_(0, BINS - 1e-3)
    bins = places.long()
    sampled = sample(bins, 16384)
    counts = bank.new_zeros(FILTERS, BINS + 1).scatter_add_(1, sampled + 1, bank.new_ones(sampled.shape))
    knots = target.gather(1, (counts.cumsum(1) / sampled.shape[1] * (target.shape[1] - 1)).long())
    corrections = torch.lerp(knots.gather(1, bins), knots[:, 1:].gather(1, bins), places.frac_()) - responses
    duals = (duals * (stride / PATCH) ** 2).to(image.dtype).view(shape)
    sums = functional.conv_transpose2d(corrections.to(image.dtype).view(maps.shape), duals, stride=stride)
    return image + folded(sums, offset, stride)


class Textons:
    def __init__(self, patches: Tensor, columns: int) -> None:
        chosen = torch.randperm(len(patches), device=patches.device)[:TEXTONS]
        self.corners = torch.stack([chosen // columns, chosen % columns], -1)
        self.axes = torch.pca_lowrank(patches[chosen].float(), DIMENSIONS)[2].to(patches.dtype)
        self.centres = patches[chosen] @ self.axes
        self.biases = -0.5 * self.centres.float().square().sum(1)

    def winners(self, codes: Tensor) -> Tensor:
        return torch.addmm(self.biases.to(codes.dtype), codes, self.centres.T).argmax(1)

    def label(self, image: Tensor, stride: int) -> Labels:
        offset = torch.randint(PATCH, (2,))
        axes = self.axes.T.reshape(DIMENSIONS, -1, PATCH, PATCH)
        maps = functional.conv2d(padded(image, offset, stride), axes, stride=stride)[0]
        codes = sample(maps.flatten(1), 16384).T
        for turn in range(5):
            winners = self.winners(codes)
            if turn == 0:
                error = (codes - self.centres[winners]).float().square().sum(1).mean()
            wins = torch.ones_like(self.biases).index_add_(0, winners, self.biases.new_ones(len(codes)))
            self.biases += 0.075 * (1 - 0.14 * turn) * error * ((len(codes) / len(wins) + 1) / wins).log().clamp(-2, 2)
        return Labels(self.corners[self.winners(maps.flatten(1).T)].view(*maps.shape[1:], 2), stride, offset)


def inherit(image: Tensor, patches: Tensor, columns: int, old: Labels, stride: int) -> Labels:
    side, cells = image.shape[-1], len(old.corners)
    zoom, offset = side // (cells * old.stride), torch.randint(PATCH, (2,))
    present = functional.unfold(padded(image, offset, stride), PATCH, stride=stride)[0].T
    starts = [torch.arange(0, side, stride, device=image.device) + int(at) for at in offset - zoom * old.offset]
    before = [(at + PATCH // 2 * (1 - zoom)) // (zoom * old.stride) for at in starts]
    proposals, distances = [], []
    for row in (before[0], before[0] + 1):
        for column in (before[1], before[1] + 1):
            shifts = torch.cartesian_prod(starts[0] - row * zoom * old.stride, starts[1] - column * zoom * old.stride)
            parents = old.corners[row[:, None] % cells, column % cells].flatten(0, 1)
            corners = (zoom * parents + shifts).clamp_(0, columns - 1)
            proposals.append(corners)
            distances.append((patches[corners[:, 0] * columns + corners[:, 1]] - present).norm(dim=1))
    best = torch.stack(proposals).take_along_dim(torch.stack(distances).argmin(0)[None, :, None], 0)
    return Labels(best.view(side // stride, -1, 2), stride, offset)


def paste(patches: Tensor, columns: int, labels: Labels) -> Tensor:
    hann = torch.sin(math.pi * (torch.arange(PATCH, device=patches.device) + 0.5) / PATCH) ** 2
    window = (hann[:, None] * hann * labels.stride**2 / 16).flatten().repeat(patches.shape[1] // PATCH**2)
    chosen = (patches * window.to(patches.dtype))[(labels.corners[..., 0] * columns + labels.corners[..., 1]).flatten()]
    side = len(labels.corners) * labels.stride + PATCH - labels.stride
    return folded(functional.fold(chosen.T[None], side, PATCH, stride=labels.stride), labels.offset, labels.stride)


def synthesise(exemplar: Tensor, side: int, dtype: torch.dtype) -> Tensor:
    """From a square exemplar to a texture, both as rows x columns x channels of bytes on the same device."""
    pixels = exemplar / 255
    mean = pixels.mean((0, 1))
    variances, axes = torch.linalg.eigh(torch.cov((pixels - mean).flatten(0, 1).T))
    colours = axes * ((variances[-1] + 1e-5) / (variances + 1e-5)) ** 0.25
    encoded = ((pixels - mean) @ colours).permute(2, 0, 1)[None]
    deviations = encoded.std((0, 2, 3))
    for index, (steps, marginal_stride, label_stride) in enumerate(STAGES):
        shrink = 2 ** (len(STAGES) - 1 - index)
        level = functional.avg_pool2d(encoded, shrink).to(dtype)
        patches, columns = functional.unfold(level, PATCH)[0].T.contiguous(), level.shape[-1] - PATCH + 1
        if index == 0:
            noise = torch.randn(1, len(mean), side // shrink, side // shrink, device=mean.device, dtype=dtype)
            image, textons = noise * level.std((0, 2, 3), keepdim=True), Textons(patches, columns)
        else:
            image = functional.interpolate(image, scale_factor=2, mode="bilinear")
        for step in steps:
            if step == "M":
                image = match_marginals(image, patches, deviations, marginal_stride)
                continue
            if step == "T":
                labels = textons.label(image, label_stride)
            else:
                labels = inherit(image, patches, columns, labels, label_stride)
            image = paste(patches, columns, labels)
    decoded = image[0].permute(1, 2, 0) @ (255 * colours.inverse()).to(dtype) + 255 * mean.to(dtype)
    return decoded.round_().clamp_(0, 255).byte()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exemplar", help="a square RGB picture, as a .npy array of bytes")
    parser.add_argument("--size", type=int, default=4096)
    parser.add_argument("--output", help="save the texture to this .npy file")
    arguments = parser.parse_args()
    torch.backends.cudnn.benchmark = True
    exemplar = torch.from_numpy(np.load(arguments.exemplar)).cuda()
    seconds = []
    for _ in range(9):
        start = time.perf_counter()
        texture = synthesise(exemplar, arguments.size, torch.half)
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    if arguments.output:
        np.save(arguments.output, texture.cpu().numpy())
    hardware = {"torch": torch.__version__, "device": torch.cuda.get_device_name()}
    print(json.dumps({**hardware, "size": arguments.size, "device_seconds": statistics.median(seconds[2:])}))


if __name__ == "__main__":
    main()
