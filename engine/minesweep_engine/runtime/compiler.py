"""From a kernel's Python to machine code, in three steps: translate, link and load.

Numba's own pipeline optimises and emits every function together with all that it calls, so a kernel deep
in the call graph is compiled again for each caller above it. Here a kernel is translated alone, to LLVM
bitcode that calls other kernels by name. Only entries are linked with their callees, optimised and emitted.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ContextDecorator
from typing import Any, cast

import llvmlite.binding as llvm
from numba import _dynfunc, config, types
from numba.core import cgutils, compiler, funcdesc, itanium_mangler, typed_passes, untyped_passes
from numba.core.bytecode import FunctionIdentity
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.lowering import Lower
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import Signature, make_concrete_template

Function = Callable[..., Any]
_locked = cast(ContextDecorator, global_compiler_lock)  # neither Numba nor LLVM is safe between threads

_WRAPPER, _ENVIRONMENT = "cpython", "NumbaEnv"  # Numba's prefixes for the symbols that go with a function

# Kernels have no closures, arrays or `with` blocks, so Numba's other passes would find nothing to do.
_PASSES = (
    untyped_passes.ExtractByteCode,
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.InlineOverloads,
    typed_passes.IRLegalization,
)


def _symbol(function: Function, role: str = "") -> str:
    """Return the linker symbol of a kernel, or of its wrapper or environment. It is the same in any
    process.
    """
    name = itanium_mangler.mangle(f"{function.__module__}.{function.__qualname__}", ())
    return str(itanium_mangler.prepend_namespace(name, role) if role else name)


def callee_type(function: Function, signature: Signature) -> Any:
    """Make the Numba type through which other kernels call a kernel that may not be translated yet."""

    def emit_call(context: Any, builder: Any, _: Signature, args: Any) -> Any:
        convention, result = context.call_conv, signature.return_type
        prototype = convention.get_function_type(result, signature.args)
        callee = cgutils.get_or_insert_function(builder.module, prototype, _symbol(function))
        status, value = convention.call_function(builder, callee, result, signature.args, args)
        if config.BOUNDSCHECK:  # nothing else in a kernel raises
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
        return value

    cpu_target.target_context.insert_func_defn([(emit_call, function, signature.args)])
    return types.Function(make_concrete_template(function.__name__, function, [signature]))


class _Translation:
    """Stands in for Numba's code library, to collect what is lowered without optimising it."""

    def __init__(self) -> None:
        self.codegen = cpu_target.target_context.codegen()
        self.create_ir_module = self.codegen._create_empty_module
        self.module = llvm.parse_assembly(str(self.create_ir_module("kernel")))
        self.builtins: dict[Any, None] = {}  # such as `min`, which Numba compiles by itself

    def add_ir_module(self, module: Any) -> None:
        self.module.link_in(llvm.parse_assembly(str(module)))

    def add_linking_library(self, library: Any) -> None:
        if library is not rtsys.library:
            self.builtins[library] = None


@_locked
def translate(function: Function, signature: Signature, is_entry: bool, is_inline: bool) -> bytes:
    """Translate one kernel to LLVM bitcode. An entry also gets the wrapper through which Python calls it."""
    flags = compiler.Flags()
    flags.error_model, flags.no_cpython_wrapper, flags.no_cfunc_wrapper = "numpy", True, True
    contexts = cpu_target.typing_context, cpu_target.target_context
    state = compiler.CompilerBase(*contexts, None, signature.args, signature.return_type, flags, {}).state
    state.func_id, state.lifted, state.lifted_from = FunctionIdentity.from_function(function), (), None
    translation = _Translation()
    with ConfigStack().enter(flags), state.targetctx.push_code_library(translation):
        for compiler_pass in _PASSES:
            compiler_pass().run_pass(state)
        description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir, state.typemap, state.return_type, state.calltypes, None, is_inline, False, ()
        )
        description.mangled_name, description.env_name = _symbol(function), _symbol(function, _ENVIRONMENT)
        lowering = Lower(state.targetctx, translation, description, state.func_ir)
        lowering.lower()
        if is_entry:
            lowering.create_cpython_wrapper(release_gil=True)
    module = translation.module
    for library in translation.builtins:
        module.link_in(library._get_module_for_linking(), preserve=True)
    _export_only(module, [_symbol(function, role) for role in ("", _WRAPPER, _ENVIRONMENT)])
    _tidy(module)
    return bytes(module.as_bitcode())


def _export_only(module: Any, symbols: Iterable[str]) -> None:
    """Make everything but `symbols` internal, so that LLVM may inline, specialise or drop it."""
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in symbols:
            value.linkage = "internal"


def _tidy(module: Any) -> None:
    """Shrink a kernel's bitcode with cheap passes, once rather than in every entry that links it."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_instruction_combine_pass()
    passes.add_jump_threading_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, cpu_target.target_context.codegen()._pass_builder())


@_locked
def link(entries: Sequence[Function], bitcodes: Iterable[bytes]) -> bytes:
    """Link the bitcode of some entries, and of every kernel that they reach, into an object file."""
    codegen = cpu_target.target_context.codegen()
    module, *others = map(llvm.parse_bitcode, bitcodes)
    for other in others:
        module.link_in(other)
    _export_only(module, [_symbol(entry, role) for entry in entries for role in (_WRAPPER, _ENVIRONMENT)])
    module.verify()
    builder = codegen._pass_builder()
    builder.getModulePassManager().run(module, builder)
    if any(value.name.startswith("numba.dynamic.globals") for value in module.global_variables):
        raise TypeError(f"{entries[0].__module__} holds an address of this process; use a struct")
    return bytes(codegen._tm.emit_object(module))


@_locked
def load(entries: Sequence[Function], object_file: bytes) -> dict[Function, Function]:
    """Load an object file, and map each of its entries to a function that Python can call."""
    context = cpu_target.target_context
    if config.BOUNDSCHECK:
        rtsys.initialize(context)  # raising needs its symbols
    engine = context.codegen()._engine._ee
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
    engine.finalize_object()
    loaded = {}
    for entry in entries:
        environment = Environment(entry.__globals__)
        context.codegen().set_env(_symbol(entry, _ENVIRONMENT), environment)
        address = engine.get_function_address(_symbol(entry, _WRAPPER))
        loaded[entry] = _dynfunc.make_function(_dynfunc, entry.__name__, "", address, environment, ())
    return loaded
