"""The networks of Allaert et al., and their training loop. Importing this needs PyTorch."""

import threading

import numpy as np
import torch
from torch import nn

from skfer._serial import ThreadSetting

_lock = threading.Lock()
# With one thread, results repeat to the last bit.
_serial_torch = ThreadSetting(torch.get_num_threads, torch.set_num_threads, per_thread=True).serial


class FlowNetwork(nn.Module):
    """Three convolution blocks on each flow, an LSTM over time if `hidden`, and a linear layer."""

    def __init__(self, size: int, classes: int, hidden: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs, side in ((2, 8, 5), (8, 16, 3), (16, 32, 3)):
            convolution = nn.Conv2d(inputs, outputs, side, padding=side // 2)
            layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU(), nn.MaxPool2d(2)]
        features = 32 * (size // 8) ** 2
        self.trunk = nn.Sequential(*layers, nn.Flatten())
        self.lstm = nn.LSTM(features, hidden) if hidden else None
        self.head = nn.Linear(hidden or features, classes)

    def forward(self, samples: list[torch.Tensor]) -> torch.Tensor:
        """From each sample's `(T, 2, size, size)` to its logits."""
        features = self.trunk(torch.cat(samples).contiguous(memory_format=torch.channels_last))
        if self.lstm is not None:
            sequences = features.split([len(sample) for sample in samples])
            _, (state, _) = self.lstm(nn.utils.rnn.pack_sequence(sequences, enforce_sorted=False))
            features = state[-1]
        return self.head(features)


def seeded_network(
    seed: int, size: int, classes: int, hidden: int
) -> tuple[FlowNetwork, torch.Generator]:
    """A new network, and the random numbers to train it with. The caller's are left as they are."""
    with _lock, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        network = FlowNetwork(size, classes, hidden)
        return network, torch.Generator().set_state(torch.get_rng_state())


@_serial_torch()
def train(
    network: FlowNetwork,
    generator: torch.Generator,
    samples: list[np.ndarray],
    targets: np.ndarray,
    *,
    epochs: int,
    batch_size: int,
    learning_rate: float,
    device: str,
) -> dict[str, np.ndarray]:
    """Train with Adam on cross-entropy, and return the weights as plain arrays."""
    network.to(device).train()
    optimizer = torch.optim.Adam(network.parameters(), learning_rate)
    labels = torch.as_tensor(targets, device=device)
    for _ in range(epochs):
        for batch in torch.randperm(len(samples), generator=generator).split(batch_size):
            logits = network([torch.as_tensor(samples[index], device=device) for index in batch])
            optimizer.zero_grad()
            nn.functional.cross_entropy(logits, labels[batch]).backward()
            optimizer.step()
    return {name: value.cpu().numpy() for name, value in network.state_dict().items()}


@_serial_torch()
def log_probabilities(
    network: FlowNetwork, weights: dict[str, np.ndarray], samples: list[np.ndarray], device: str
) -> np.ndarray:
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    network.to(device).eval()
    with torch.inference_mode():
        # One at a time, so that a row does not depend on its batch even in the last bit.
        logits = [network([torch.as_tensor(sample, device=device)]) for sample in samples]
        return torch.cat(logits).cpu().double().log_softmax(dim=1).numpy()
