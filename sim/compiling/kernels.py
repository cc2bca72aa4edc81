"""These decorators say how kernels and their subroutines are compiled.

A kernel is a compiled function that Python calls, and a subroutine is one that only compiled code
calls. Users wait for the compiler, so nothing is compiled twice or before it is needed:

- Left to itself, numba optimises every function and emits its machine code, and does so again as
  part of each caller. Here a subroutine stays as bare LLVM code until a kernel takes it in.
- A lazy subroutine is not taken in at all. It is compiled when a run first reaches it, has its own
  file in the cache, and serves every kernel that calls it.
"""

import gc
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any, TypeVar, cast

import numba
from numba import _dynfunc, types
from numba.core import ccallback, cgutils, codegen, compiler, sigutils
from numba.extending import intrinsic

from . import ahead
from .cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_RETURNED = {None: types.none, int: types.int64, bool: types.boolean}


def kernel(function: Function, **options: bool) -> Function:
    """Compile a function that Python calls, and cache it on disk where that is possible."""
    compiled = numba.njit(pipeline_class=_KernelCompiler, **_OPTIONS, **options)(function)
    cache, load_or_compile = KernelCache(function, compiled.targetoptions), compiled.compile

    def compile_once(signature: Any) -> Any:
        if signature in compiled.overloads or cache.holds(signature, compiled.targetctx):
            return load_or_compile(signature)
        with ahead.taking_turn(function), collecting_no_garbage():
            return load_or_compile(signature)

    compiled._cache, compiled.compile = cache, compile_once  # numba has no public way to do this
    return cast(Function, compiled)


@contextmanager
def collecting_no_garbage() -> Iterator[None]:
    """Pause the collector, whose searches among many new objects would be a tenth of the wait."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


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


def hot_subroutine(function: Function) -> Function:
    """Compile a subroutine as numba would, optimising it once by itself and again in each caller.

    That is slower to compile, so it is only for where it was measured to make a kernel faster.
    """
    jit = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)
    return cast(Function, _typed_widely(jit(function)))


def rare_subroutine(function: Function) -> Function:
    """Compile a subroutine that is seldom reached, and so need not be copied into its callers."""
    return _subroutine(function)


def lazy_subroutine(function: Function) -> Function:
    """Compile a subroutine by itself, when compiled code first reaches a call of it.

    It must be defined at the top of a module, and be annotated to return None, int or bool. Its
    whole numbers arrive as int64. A call costs up to 10 ns for each array that it passes, so
    one that is made for every card takes records, and not a whole seating.
    """
    module, name = function.__module__, function.__name__
    returned = _RETURNED[function.__annotations__["return"]]

    # A caller's hash covers what this closes over, so the function itself is kept out of it.
    def call(_: Any, *arguments: Any) -> Any:
        signature = returned(types.StarArgTuple([*map(types.unliteral, arguments)]))
        return signature, partial(_emit_lazy_call, module, name)

    lazy = intrinsic(call)
    lazy.dispatcher = kernel(function, _nrt=False, no_cpython_wrapper=True)
    return cast(Function, lazy)


def compile_for(lazy: Any, *arguments: Any) -> None:
    """Compile a lazy subroutine for arguments like these, without calling it."""
    lazy.dispatcher.compile(tuple(map(numba.typeof, arguments)))


def _emit_lazy_call(
    module: str, name: str, context: Any, builder: Any, signature: Any, packed: Any
) -> Any:
    given, convention = signature.args[0].types, context.call_conv
    kinds = tuple(types.int64 if isinstance(kind, types.Integer) else kind for kind in given)
    values = zip(cgutils.unpack_tuple(builder, packed[0]), given, kinds, strict=True)
    arguments = [context.cast(builder, *each) for each in values]
    address = _emit_address(context, builder, (module, name, kinds))
    returned = signature.return_type
    callee = builder.bitcast(address, convention.get_function_type(returned, kinds).as_pointer())
    status, value = convention.call_function(builder, callee, returned, kinds, arguments)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return value


def _emit_address(context: Any, builder: Any, callee: tuple[Any, ...]) -> Any:
    """Emit code that asks Python for an address the first time, and then remembers it."""
    slot = cgutils.add_global_variable(builder.module, cgutils.voidptr_t, "lazy.address")
    slot.linkage, slot.initializer = "internal", cgutils.voidptr_t(None)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(slot))):
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        finder = python.unserialize(python.serialize_object(partial(address_of, *callee)))
        found = python.call_function_objargs(finder, [])  # which is null too if `finder` is
        python.decref(finder)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, found)):
            python.gil_release(lock)
            context.call_conv.return_exc(builder)
        builder.store(python.long_as_voidptr(found), slot)
        python.decref(found)
        python.gil_release(lock)
    return builder.load(slot)


def address_of(module: str, name: str, kinds: tuple[Any, ...]) -> int:
    """Load or compile a lazy subroutine, on behalf of the compiled code that has reached it."""
    dispatcher = getattr(import_module(module), name).dispatcher
    dispatcher.compile(kinds)
    compiled = dispatcher.overloads[kinds]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _subroutine(function: Function, **options: Any) -> Function:
    jit = numba.njit(no_cpython_wrapper=True, pipeline_class=_BareCompiler, **_OPTIONS, **options)
    return cast(Function, _typed_widely(jit(function)))


def _typed_widely(dispatcher: Any) -> Any:
    """Keep numba from compiling a subroutine again for each constant, or width of signed number.

    The first 0 of a loop is such a constant. LLVM still folds it into the caller.
    """
    type_call = dispatcher.get_call_template

    def widened(kind: Any) -> Any:
        is_signed = isinstance(kind, types.Integer) and kind.signed
        return types.int64 if is_signed else types.unliteral(kind)

    dispatcher.get_call_template = lambda kinds, named: type_call([*map(widened, kinds)], named)
    return dispatcher


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    """This compiler leaves out numba's slowest passes where they have nothing to do."""

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        idle = {"nopython_rewrites"}  # which fuses arithmetic on whole arrays
        if not any(map(inspect.iscode, self.state.func_id.code.co_consts)):
            idle.add("inline_closure_likes")
        pipeline.passes = [step for step in pipeline.passes if step[0].name() not in idle]
        pipeline.finalize()
        return [pipeline]


class _BareLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """This holds a subroutine's LLVM code, which is neither optimised nor assembled."""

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


class _BareCompiler(_Compiler):
    """This compiles a subroutine into a `_BareLibrary`."""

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


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """This holds a kernel's LLVM code, which is optimised once its subroutines are linked in."""

    _optimize_functions = _BareLibrary._optimize_functions


class _KernelCompiler(_Compiler):
    """This compiles a kernel into a `_KernelLibrary`."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
