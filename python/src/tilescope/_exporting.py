"""A PyTorch module as an ONNX model, with a node for each thing that it does."""

import ast
import contextlib
import importlib.util
import io
import logging
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ._files import INPUTS, check_size
from ._modules import arguments, evaluating, tensors_in
from ._tensors import archive_of

# Where the exporter lists the modules that a node is in, and then the call that it came from.
SCOPES = "pkg.torch.onnx.name_scopes"


def export(module: Any, inputs: Sequence[object], named: Mapping[str, object]) -> dict[str, bytes]:
    """The files that the page needs to run a module: the model, and its inputs."""
    title = type(module).__name__
    if not importlib.util.find_spec("onnxscript"):
        raise ModuleNotFoundError("PyTorch needs onnxscript to export: pip install onnxscript")
    check_size(sum(weight.nbytes for weight in module.parameters()), title)
    # Tracing gets copies of its own, which it may change.
    given, traced = (arguments(module, inputs, named) for _ in range(2))
    try:
        with evaluating(module), module.register_forward_hook(_only_tensors), _quietly():
            program, has_fixed_branch = _exported(module, traced.args, traced.kwargs)
            _tidy(program.model)
    except Exception as error:
        # The exporter wraps the cause in a page of advice.
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ValueError(f"PyTorch cannot export {title} to ONNX: {cause}") from error
    if has_fixed_branch:
        warnings.warn(
            f"{title} branches on its tensors' values, so the model has only the path that "
            "these inputs take",
            stacklevel=3,
        )
    feeds = _feeds(program, (given.args, given.kwargs))
    files = {f"{title}.onnx": program.model_proto.SerializeToString()}
    return files | {INPUTS: archive_of(feeds)} if feeds else files


def _only_tensors(_module: object, _inputs: object, output: object) -> tuple[Any, ...]:
    """The exporter refuses other objects in a result, such as a language model's cache."""
    return tuple(tensor for _, tensor in tensors_in(output))


def _exported(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, bool]:
    """Also says whether a branch had to be settled by these inputs' values."""
    import torch
    from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

    # The optimizer would fuse layers, such as a convolution and its batch norm.
    options = {"dynamo": True, "optimize": False, "verbose": False}
    try:
        return torch.onnx.export(module, args, kwargs=kwargs, **options), False
    except torch.onnx.OnnxExporterError as error:
        if not isinstance(error.__cause__, GuardOnDataDependentSymNode):
            raise
    return torch.onnx.export(torch.export.draft_export(module, args, kwargs), **options), True


def _tidy(model: Any) -> None:
    """Folds the nodes that only work out sizes and numbers, and names the rest by their modules."""
    from onnxscript import optimizer

    def should_fold(node: Any) -> bool | None:
        first = node.outputs[0]
        is_float = first.dtype is not None and first.dtype.is_floating_point()
        return False if is_float and first.shape and first.shape.rank() > 0 else None

    optimizer.fold_constants(model, should_fold=should_fold)
    optimizer.remove_unused_nodes(model)
    counts: Counter[str] = Counter()
    for node in model.graph:
        scopes = node.metadata_props.get(SCOPES, "[]")
        innermost = [name for name in ast.literal_eval(scopes)[:-1] if name][-1:]
        stem = "/".join(["", *innermost, node.op_type])
        node.name = f"{stem}_{counts[stem]}" if counts[stem] else stem
        counts[stem] += 1
        for i, value in enumerate(node.outputs):
            value.name = value.name and f"{node.name}_output_{i}"
        # The rest holds source code and its paths, which a saved page would hand on.
        node.metadata_props.clear()
        node.metadata_props[SCOPES] = scopes


def _feeds(program: Any, given: object) -> dict[str, object]:
    """By the graph's names. Arguments that are no tensors have become constants in it."""
    import torch

    graph = program.model.graph
    leaves = program.exported_program.call_spec.in_spec.flatten_up_to(given)
    tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
    feeds = {}
    for value, tensor in list(zip(graph.inputs, tensors, strict=True)):
        if value.uses() or value.is_graph_output():
            feeds[value.name] = tensor
        else:
            graph.inputs.remove(value)
    return feeds


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporter prints its own affairs, such as the packages that it did not find."""
    level = logging.root.manager.disable
    logging.disable(max(level, logging.ERROR))
    try:
        with warnings.catch_warnings(), contextlib.redirect_stderr(io.StringIO()):
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(level)
