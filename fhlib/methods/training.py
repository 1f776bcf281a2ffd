"""What training any network takes. It needs PyTorch, the optional extra `deep`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from fhlib.advice import install_advice
from fhlib.methods.base import MissingExtraError
from fhlib.progress import progress

Tensor = Any  # torch is imported only when it is needed


@contextmanager
def torch_on_one_thread(user: str) -> Iterator[Any]:
    """Threads reorder sums, and training amplifies that: one thread makes a seed repeatable."""
    try:
        import torch
    except ImportError:
        raise MissingExtraError(f"{user} needs PyTorch; {install_advice('deep')}") from None
    users_setting = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield torch
    finally:
        torch.set_num_threads(users_setting)


def descend(loss: Callable[[], Tensor], optimisers: Sequence[Any], steps: int, name: str) -> None:
    """Lower `loss()`, which draws a new batch each time. The learning rates fall linearly to 0."""
    import torch

    schedules = [
        torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, total_iters=steps)
        for optimiser in optimisers
    ]
    with torch.enable_grad():
        for step in progress(range(steps), description=f"Training {name}"):
            value = loss()
            if not value.isfinite():  # or weights of NaN would be saved over good ones
                raise ArithmeticError(f"training {name} diverged at step {step}; try another seed")
            value.backward()
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
