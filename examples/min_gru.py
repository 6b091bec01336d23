"""Trains a minGRU in PyTorch to recall the latest symbol in a sequence that is mostly blanks.

Its gates depend on the input alone, so all of its states are one linear recurrence, forward and backward.
"""

import lanefold as lf
import torch

SYMBOLS = 8  # The first is the blank.
SYMBOL_RATE = 0.05
BATCH, LENGTH, WIDTH = 16, 128, 16
STEPS = 150


def recurrence_by_loop(a: torch.Tensor, b: torch.Tensor, axis: int) -> torch.Tensor:
    states = [torch.zeros_like(b.select(axis, 0))]
    for gate, step in zip(a.unbind(axis), b.unbind(axis), strict=True):
        states.append(gate * states[-1] + step)
    return torch.stack(states[1:], axis)


class MinGRU(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.update = torch.nn.Embedding(SYMBOLS, WIDTH)
        self.candidate = torch.nn.Embedding(SYMBOLS, WIDTH)
        self.read_out = torch.nn.Linear(WIDTH, SYMBOLS)

    def forward(self, symbols: torch.Tensor, by_loop: bool = False) -> torch.Tensor:
        recurrence = recurrence_by_loop if by_loop else lf.linear_recurrence
        update = torch.sigmoid(self.update(symbols))
        states = recurrence(1 - update, update * self.candidate(symbols), axis=1)
        return self.read_out(states)


def make_batch(device: str) -> tuple[torch.Tensor, torch.Tensor]:
    """Sequences, and at each step the latest symbol that was no blank."""
    symbols = torch.randint(1, SYMBOLS, (BATCH, LENGTH), device=device)
    symbols *= torch.rand(BATCH, LENGTH, device=device) < SYMBOL_RATE
    return symbols, lf.inclusive_scan(symbols, op=lambda earlier, later: later or earlier, axis=1)


def loss_of(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten())


def check_against_loop(model: MinGRU, symbols: torch.Tensor, targets: torch.Tensor) -> None:
    def outcome(by_loop: bool) -> tuple[torch.Tensor, ...]:
        logits = model(symbols, by_loop)
        return logits, *torch.autograd.grad(loss_of(logits, targets), list(model.parameters()))

    torch.testing.assert_close(outcome(by_loop=False), outcome(by_loop=True), rtol=1e-4, atol=1e-4)


def main() -> None:
    device = "cuda" if torch.cuda.is_available() and lf.is_available("cuda") else "cpu"
    torch.manual_seed(0)
    model = MinGRU().to(device)
    check_against_loop(model, *make_batch(device))

    optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
    for _ in range(STEPS):
        symbols, targets = make_batch(device)
        optimizer.zero_grad()
        loss_of(model(symbols), targets).backward()
        optimizer.step()

    symbols, targets = make_batch(device)
    check_against_loop(model, symbols, targets)
    accuracy = (model(symbols).argmax(-1) == targets).float().mean().item()
    assert accuracy > 0.95
    print(f"After {STEPS} steps on the device {device}, the minGRU recalls {accuracy:.1%} of the symbols.")


if __name__ == "__main__":
    main()
