"""Settings of an accelerator's libraries. Code may set them, and they change nothing."""

import types

matmul = types.SimpleNamespace(allow_tf32=False)
