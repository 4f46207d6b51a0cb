"""What `torch.accelerator` and `torch.cuda` share."""

from frameworks.torch import devices

is_available, device_count = devices.is_available, devices.device_count


def empty_cache() -> None:
    pass
