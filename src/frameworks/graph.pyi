# What the libraries' calls are made of. `script/primitives/` has each of these.
#
# A type is a name such as "float32". A class is one of a library's tensors, which says whose they are.

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

def step(op: str, operands: Sequence[Any], options: dict[str, Any] | None = None) -> Any:
    """One step, with its options as a scene writes them, by the rules of its first tensor's library."""

def view(op: str, operands: Sequence[Any], options: dict[str, Any] | None = None) -> Any:
    """A step whose result shares the storage of its first operand."""

def shape(x: Any) -> tuple[int, ...]: ...
def rank(x: Any) -> int: ...
def dtype(x: Any) -> str: ...
def common_type(cls: type, operands: Sequence[Any]) -> str:
    """The type in which that library makes tensors and numbers meet."""

def cells(x: Any) -> list[Any]: ...
def extremes(x: Any) -> tuple[Any, ...]:
    """Its least cell and its greatest, or nothing if it has no cells."""

def rounded(dtype: str, number: float) -> float: ...
def label(x: Any, label: str) -> Any:
    """Says what to call a new tensor if no variable holds it."""

def title(x: Any, term: str) -> Any:
    """Titles an intermediate result of this call, such as "scores". Its name does not change."""

def keep(x: Any) -> Any:
    """Keeps a new input from being folded into the next step."""

def made(
    cls: type, dtype: str, shape: Iterable[int], cells: Iterable[Any], label: str | None
) -> Any:
    """An input. One cell stands for all. With no label it only serves a call."""

def counted(
    cls: type, dtype: str, shape: Iterable[int], start_step_last: Any, label: str | None
) -> Any:
    """An input of even steps. Its last cell is given apart, unless that is False."""

def generator(maker: Literal["torch", "random_state", "default_rng", "jax"], seed: int) -> Any:
    """The state of a library's own generator."""

def drawn(cls: type, dtype: str, shape: Iterable[int], source: Any, law: str, pair: Any) -> Any:
    """Random cells, by a law in `random.rs` from a library's generator, or from a seed of
    Tilescope's own. A seed also takes the laws "symmetric", which draws within ± the second number,
    and "below", which is true where a uniform draw is under it."""

def draws(dtype: str, count: int, source: Any, law: str, pair: Any) -> list[Any]:
    """Like `drawn`, but gives plain numbers."""

def frozen(x: Any, label: str | None = None) -> Any:
    """A new input with the cells of x. With no label, it only serves a call."""

def is_known(x: Any) -> bool:
    """Whether it has cells. Where there are shapes alone, only small constants do."""

def check_values() -> None:
    """Refuses in a scene with shapes alone. Call it before showing the user's code any cell."""

def given(cls: type, name: str) -> Any:
    """The scene's own tensor of that name, or None."""

def places_among(weights: list[float], points: list[float], rows: int) -> list[int]:
    """For each point from 0 up to 1, the index of the weight whose share of that range it lies in.
    Weights and points both have `rows` rows."""

def mix(seed: int, index: int) -> int: ...
def stream(seed: int = ..., drawn: int = ...) -> tuple[int, int]:
    """Returns the state of Tilescope's own random stream. With arguments, it also sets that."""

def next_seed() -> int: ...
def alias(x: Any, cls: type, sharing: Literal["copy", "view", "detached", "unnoticed"]) -> Any:
    """A tensor with the same cells. "detached" and "unnoticed" stop gradients, and autograd does
    not see writes through "unnoticed"."""

def rebind(x: Any, other: Any) -> Any:
    """Makes x the very tensor that the other is."""

def storage(x: Any) -> tuple[int, int]:
    """The number of its storage, and how many writes to that storage autograd knows of."""

def offsets(x: Any) -> Any:
    """Where each of its cells lies. Any part of these can be passed to `write`."""

def write(
    target: Any, value: Any, offsets: Any = None, options: dict[str, Any] | None = None
) -> Any: ...
def formula(equation: str, about: str) -> Any:
    """A stage of an update, such as "w = w − lr × g", with + − × / ^ ² √, min and max."""

def worked(formula: Any, operands: Sequence[Any]) -> Any:
    """Makes a formula's steps, which pass no gradient. Operands come in the order in which the
    formula first names them."""

def update(target: Any, formula: Any, operands: Sequence[Any]) -> Any:
    """Like `worked`, but writes the result to `target`."""

def mode(name: Literal["grad", "tape", "x64", "strict", "own"], is_on: Any = ...) -> bool:
    """Returns the state of a switch. With a second argument, it also sets that."""

def history(x: Any, of_root: bool = False) -> tuple[bool, str, int] | None:
    """If a gradient is wanted: whether the code asked for it, what made it, and its place on the tape."""

def tape_length() -> int: ...
def require_gradient(x: Any, is_on: bool) -> Any: ...
def retain_gradient(x: Any) -> None: ...
def hook(x: Any, hook: Callable[..., Any]) -> None:
    """In a backward pass, `hook` gets x's gradient, and gives a list of the one to go on with."""

def customised(
    y: Any, inputs: Sequence[Any], saved: Sequence[Any], backward: Callable[..., Any]
) -> Any:
    """y, whose gradient `backward` turns into one for each input."""

def backward(
    y: Any, dy: Any, sources: Any, keeps_graph: bool, is_tracked: bool, within: Any
) -> list[Any]:
    """A gradient or None for each source. With no sources, each tensor that keeps one, paired with it."""

def use_mesh(axes: Sequence[tuple[str, int]], is_explicit: bool, is_set: bool) -> None:
    """Gives the scene its mesh, and says whether `jax.set_mesh` is in force."""

def place(
    x: Any, sharding: Sequence[Sequence[str]], how: Literal["arrival", "constraint", "move"]
) -> bool:
    """Shards it over the mesh. False if it must stay as it is, so that only a copy can be placed."""

def spread(x: Any, model: Any = None) -> Any:
    """Places a new input like the model. With no model, it is copied to every device unless it is
    placed already."""

def pin(x: Any, device: int) -> Any:
    """Commits a new input to one device."""

def lying(x: Any) -> Literal["mesh"] | int | None:
    """What it is committed to: the mesh, a device, or nothing."""

def has_jax_begun() -> bool:
    """Whether the code has made any of JAX's arrays."""

def objection(reason: str) -> None:
    """Raises a library's own error, which is only a warning in a scene that is not strict."""

def warn(text: str) -> None: ...
def chart(name: str, number: float) -> None:
    """Gives the iteration that closed last a point on a curve, such as that of the learning rate."""

def note_optimizer(name: str, states: int) -> None:
    """Says which optimiser the code built, and how many tensors it keeps for each parameter."""

def pass_over(name: str) -> None: ...
def plot(figure: int, kind: str, x: Any, y: Any, colours: Any, label: str) -> None: ...
def scale_plot(least: float | None, greatest: float | None, rows_rise: bool) -> None:
    """Sets the ends of the last plot's colour ramp, and whether its first row is at the bottom."""
