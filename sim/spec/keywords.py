"""This module shows a public function's `**options` in its help, and refuses any other keyword."""

import inspect
import textwrap
from collections.abc import Callable
from functools import wraps
from typing import NamedTuple, ParamSpec, TypeVar, get_args

from ..errors import did_you_mean

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class Keyword(NamedTuple):
    """This annotates an option with the default and the sentence that `help()` shows for it."""

    default: object
    help: str


def takes_options(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """List each keyword of a function's `**options` in its signature and at the end of its help.

    `options` is annotated as `Unpack[...]` of a `TypedDict`, whose every key has a `Keyword`.
    """
    signature = inspect.signature(function)
    *parameters, options = signature.parameters.values()
    lines = [inspect.cleandoc(function.__doc__ or ""), "", "Options:"]
    for name, annotated in get_args(options.annotation)[0].__annotations__.items():
        keyword = get_args(annotated)[1]
        parameters.append(inspect.Parameter(name, options.KEYWORD_ONLY, default=keyword.default))
        lines += textwrap.wrap(f"{name}: {keyword.help}", 96, subsequent_indent="    ")
    names = [parameter.name for parameter in parameters]

    @wraps(function)
    def checking_names(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        for name in keywords.keys() - names:
            advice = did_you_mean(name, names)
            raise TypeError(f"{function.__name__}() has no argument {name!r}.{advice}")
        return function(*arguments, **keywords)

    # The types are long unions, which would bury the names. Type checkers read the source.
    plain = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    vars(checking_names)["__signature__"] = signature.replace(parameters=plain)
    checking_names.__doc__ = "\n".join(lines)
    return checking_names
