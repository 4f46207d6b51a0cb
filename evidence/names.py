"""Prints `src/frameworks/names.txt`: every public name of the real modules and classes that code uses most."""

import pkgutil

OWNERS = """
numpy numpy.ndarray numpy.linalg numpy.random torch torch.Tensor torch.nn torch.nn.functional
torch.nn.init torch.nn.utils torch.optim torch.optim.lr_scheduler torch.linalg torch.utils.data jax
jax.numpy jax.lax jax.nn jax.random tensorflow tensorflow.math tensorflow.nn einops
"""

for path in OWNERS.split():
    if path.startswith("tensorflow."):
        owner = getattr(pkgutil.resolve_name("tensorflow"), path.partition(".")[2])
    else:
        owner = pkgutil.resolve_name(path)
    inner = [module.name for module in pkgutil.iter_modules(getattr(owner, "__path__", []))]
    print(path, *sorted({name for name in [*dir(owner), *inner] if not name.startswith("_")}))
