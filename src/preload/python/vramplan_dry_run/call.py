"""One call of a PyTorch operator, and what its schema says about it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch

from vramplan_dry_run.known import Tensor, is_on_card, value_of

BELOW_THE_HOOK = torch._C._dispatch_keyset_full_after(torch._C.DispatchKey.BackendSelect)
# In place, but with no regard to what was there.
OVERWRITING = frozenset(
    ["copy_", "fill_", "zero_", "random_", "bernoulli_", "_foreach_zero_", "_cummax_helper", "_cummin_helper"]
)


@functools.cache
def own_generator() -> Any:
    """Drawing from the CPU's would change the program's shuffles."""
    return torch.Generator("cpu")


class Operator:
    def __init__(self, full_name: str) -> None:
        namespace, _, rest = full_name.partition("::")
        self.name, _, overload = rest.partition(".")
        self.is_collective = namespace == "c10d"
        self.overload = getattr(getattr(getattr(torch.ops, namespace), self.name), overload or "default")
        self.is_random = torch.Tag.nondeterministic_seeded in self.overload.tags
        parameters = self.overload._schema.arguments
        self.parameters = [one.name for one in parameters]
        self.tensor_positions = [at for at, one in enumerate(parameters) if isinstance(one.type, torch.TensorType)]
        written = [one for one in parameters if one.alias_info is not None and one.alias_info.is_write]
        self.written = {one.name for one in written}
        self.outs = {one.name for one in written if one.kwarg_only}
        self.unread = self.written if self.name in OVERWRITING else self.outs

    def with_tensors_for_numbers(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        """The 2 of `x + 2` is a special tensor, which Python gets as a number and cannot hand back."""
        for at in self.tensor_positions:
            if at < len(args) and isinstance(args[at], (int, float, complex)):
                args = (*args[:at], self._tensor_for(args[at], args), *args[at + 1 :])
        return args

    def _tensor_for(self, number: complex, args: tuple[Any, ...]) -> Tensor:
        """One that leaves the type of the result as the number would."""
        widest = {bool: torch.bool, int: torch.int64, float: torch.float64}.get(type(number), torch.complex128)
        tensor = torch.scalar_tensor(number, dtype=widest, device="cpu")
        other = next((arg for arg in args if isinstance(arg, torch.Tensor)), None)
        if other is None or torch.result_type(other, tensor) == torch.result_type(other, number):
            return tensor
        return tensor.to(torch.result_type(other, number))


def tensors_in(values: Iterable[Any]) -> Iterator[Tensor]:
    """Those on the card, in lists too."""
    for value in values:
        if isinstance(value, (list, tuple)):
            yield from tensors_in(value)
        elif is_on_card(value):
            yield value


def mapped(value: Any, change: Callable[[Tensor], Tensor]) -> Any:
    if isinstance(value, (list, tuple)):
        return [mapped(one, change) for one in value]
    return change(value) if is_on_card(value) else value


class Call:
    def __init__(self, operator: Operator, keys: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.operator = operator
        self.keys = keys
        self.args = args
        self.kwargs = kwargs
        self.arguments = {**dict(zip(operator.parameters, args)), **kwargs}
        self.inputs = list(tensors_in(value for name, value in self.arguments.items() if name not in operator.unread))
        self.written = list(tensors_in(self.arguments.get(name) for name in operator.written))

    def run(self) -> Any:
        """PyTorch's own code for the card, which allocates and launches as it really would."""
        return self.operator.overload.redispatch(self.keys & BELOW_THE_HOOK, *self.args, **self.kwargs)

    def is_in_place(self) -> bool:
        return bool(self.written) and not self.operator.outs

    def is_clearing(self) -> bool:
        name = self.operator.name
        fills_with_zero = name == "fill_" and isinstance(self.args[1], (int, float)) and self.args[1] == 0
        return bool(self.written) and (name == "zero_" or fills_with_zero)

    def outputs(self, result: Any) -> list[Tensor]:
        return self.written or list(tensors_in([result]))

    def prepared_for_cpu(self) -> Callable[[], list[Tensor]]:
        """The same call on the values as they are now. It gives a CPU tensor for each output, and changes no input."""
        operator = self.operator
        arguments = {}
        for name, value in self.arguments.items():
            if name in operator.outs:
                arguments[name] = mapped(value, lambda out: torch.empty(0, dtype=out.dtype, device="cpu"))
            elif name in operator.unread:
                arguments[name] = mapped(value, lambda old: torch.empty(old.shape, dtype=old.dtype, device="cpu"))
            elif name in operator.written:
                arguments[name] = mapped(value, lambda old: value_of(old).clone())
            else:
                arguments[name] = mapped(value, value_of)
        if "generator" in operator.parameters:
            arguments["generator"] = own_generator()
        positional = [arguments.pop(name) for name in operator.parameters[: len(self.args)]]
        named = {**dict(zip(operator.parameters, positional)), **arguments}

        def compute() -> list[Tensor]:
            result = operator.overload(*positional, **arguments)
            outputs = [named.get(name) for name in operator.written] if self.written else [result]
            return [one for output in outputs for one in as_list(output) if one is not None]

        return compute


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]
