"""How kernels and their subroutines are compiled.

A kernel is a compiled function that Python calls, and a subroutine is one that only compiled code
calls. Left to itself, numba optimises every function and emits its machine code, and does so again
as part of each caller. Here a subroutine stays as bare LLVM code until a kernel takes it in, so
that it is optimised once.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba import _dynfunc
from numba.core import ccallback, codegen, compiler, sigutils

from .kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function, **options: bool) -> Function:
    """Compile a function that Python calls, and cache it on disk where that is possible."""
    compiled = numba.njit(**_OPTIONS, **options)(function)
    compiled._cache = KernelCache(function, compiled.targetoptions)  # numba has no public way
    return cast(Function, compiled)


def lean_kernel(function: Function) -> Function:
    """Compile a kernel that allocates nothing, and so need not count references to arrays."""
    return kernel(function, _nrt=False)


def callback(function: Callable[..., Any], signature: Any) -> Any:
    """Compile and cache a function that kernels call by its `address`."""
    compiled: Any = ccallback.CFunc(function, sigutils.normalize_signature(signature), {}, {})
    compiled._cache = KernelCache(function, {})
    compiled.compile()
    return compiled


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call, as part of each caller."""
    return _subroutine(function, forceinline=True)


def rare_subroutine(function: Function) -> Function:
    """Compile a subroutine that is seldom reached, and so need not be copied into its callers."""
    return _subroutine(function)


def spliced(function: Function) -> Function:
    """Copy a subroutine into each caller before its types are inferred."""
    return _subroutine(function, inline="always")


def _subroutine(function: Function, **options: Any) -> Function:
    jit = numba.njit(no_cpython_wrapper=True, pipeline_class=_BareCompiler, **_OPTIONS, **options)
    return cast(Function, jit(function))


class _BareLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Holds a subroutine's LLVM code, which is neither optimised nor made into machine code."""

    _shared_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """Return the subroutine with all that it calls. Only the kernel at the top asks for it."""
        if self._shared_module is None:
            whole = self._final_module.clone()
            for library in self._callees({}):
                bare = isinstance(library, _BareLibrary)
                code = library._final_module if bare else library._get_module_for_linking()
                whole.link_in(code, preserve=True)
            for function in whole.functions:
                if not function.is_declaration and function.linkage.name == "external":
                    function.linkage = "linkonce_odr"  # the kernel may get it by two routes
            self._shared_module = whole
        return self._shared_module

    def _callees(self, found: dict[Any, None]) -> dict[Any, None]:
        for library in self._linking_libraries:
            if library not in found:
                found[library] = None
                if isinstance(library, _BareLibrary):
                    library._callees(found)
        return found


class _BareCompiler(compiler.Compiler):  # type: ignore[misc]
    """Compiles a subroutine into a `_BareLibrary`."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        context = self.state.targetctx
        self.state.library = library = _BareLibrary(context.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        compiled = super().compile_extra(function)
        # numba finds a callee's code by its entry point, so there must be one. It is never called.
        module, environment = compiled.fndesc.lookup_module(), compiled.environment
        entry = _dynfunc.make_function(module, function.__name__, "", 0, environment, (library,))
        context.insert_user_function(entry, compiled.fndesc, [library])
        return compiled._replace(entry_point=entry)
