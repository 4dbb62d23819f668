"""Choose the device and the precision."""

import os

import torch

from wordshape.threads import usable_cores


def best_device() -> torch.device:
    """Under torchrun, each process of a machine has a GPU of its own."""
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
    return torch.device("cpu")


def spare_cores(device: torch.device) -> int:
    """The workers that can prepare batches without slowing the updates."""
    processes = int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    if device.type == "cuda":  # Every process prepares every batch, so more of them need more.
        return max(
            1, min(2 * int(os.environ.get("WORLD_SIZE", "1")), usable_cores() // processes - 1)
        )
    return int(usable_cores() > processes * torch.get_num_threads())


def training_dtype(precision: str, device: torch.device) -> torch.dtype:
    """bfloat16 is several times faster where it is native, and far slower elsewhere."""
    if precision != "auto":
        return torch.bfloat16 if precision == "bfloat16" else torch.float32
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32


def describe_hardware(device: torch.device, dtype: torch.dtype, processes: int) -> str:
    """What decides how much training fits into a minute."""
    if device.type == "cuda":
        unit = torch.cuda.get_device_name(device)
    else:
        facts, kind = torch.cpu.get_capabilities(), torch.backends.cpu.get_cpu_capability()
        name = facts.get("cpu_name") or facts["architecture"]
        unit = f"{torch.get_num_threads()} thread(s) of {name} ({kind})"
    return f"{processes} × " * (processes > 1) + f"{unit} in {str(dtype).removeprefix('torch.')}"
