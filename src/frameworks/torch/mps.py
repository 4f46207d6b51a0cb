"""`torch.backends.mps`."""

from frameworks.torch import devices

is_available = devices.is_available
