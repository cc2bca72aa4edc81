"""These explicit vectors hold one value a lane, and apply the usual operators to every lane.

numba's own vectoriser widens small integers to 64 bits and keeps nothing in registers between
loops. These are plain LLVM vectors, so they compile for any processor, with or without a vector
unit, and give the same results on all. A number beside a vector takes the vector's type.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Vector = Any


def _register_lanes() -> int:
    features = numba.config.CPU_FEATURES
    if features is None:
        features = binding.get_host_cpu_features().flatten()
    return 16 if "+avx512bw" in features else 8


WIDTH = _register_lanes()  # 32-bit lanes to a step; it changes the speed and nothing else


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: VectorType) -> Any:
    """Return `value` if it is a vector, and otherwise a vector with it in every lane."""
    if isinstance(kind, VectorType):
        return value
    empty = context.get_value_type(vector)(ir.Undefined)
    number = context.cast(builder, value, kind, vector.dtype)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), vector.width)(None))


def _common(*kinds: Any) -> VectorType | None:
    vectors = {kind for kind in kinds if isinstance(kind, VectorType)}
    return vectors.pop() if len(vectors) == 1 else None


def _define(operation: Any, emit: Callable[[Any, Any, Any, Any], Any], compares: bool) -> None:
    def typer(left: Any, right: Any) -> VectorType | None:
        vector = _common(left, right)
        return VectorType(types.boolean, vector.width) if vector and compares else vector

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _common(*signature.args)
        assert vector
        left, right = (
            _spread(context, builder, value, kind, vector)
            for value, kind in zip(values, signature.args, strict=True)
        )
        return emit(builder, vector.dtype, left, right)

    type_callable(operation)(lambda context: typer)
    for other in VectorType, types.Number, types.Boolean:
        lower_builtin(operation, VectorType, other)(lower)


def _arithmetic(unsigned: str, signed: str = "", floating: str = "") -> Any:
    def emit(builder: Any, dtype: Any, left: Any, right: Any) -> Any:
        if isinstance(dtype, types.Float):
            return getattr(builder, floating)(left, right)
        is_signed = signed and dtype.signed
        return getattr(builder, signed if is_signed else unsigned)(left, right)

    return emit


def _comparison(symbol: str) -> Any:
    def emit(builder: Any, dtype: Any, left: Any, right: Any) -> Any:
        return (builder.icmp_signed if dtype.signed else builder.icmp_unsigned)(symbol, left, right)

    return emit


for _name, _emit in {
    "add": _arithmetic("add", floating="fadd"),
    "sub": _arithmetic("sub"),
    "mul": _arithmetic("mul", floating="fmul"),
    "and_": _arithmetic("and_"),
    "or_": _arithmetic("or_"),
    "xor": _arithmetic("xor"),
    "lshift": _arithmetic("shl"),
    "rshift": _arithmetic("lshr", signed="ashr"),
}.items():
    _define(getattr(operator, _name), _emit, compares=False)
for _name, _symbol in {"lt": "<", "gt": ">", "eq": "==", "ne": "!="}.items():
    _define(getattr(operator, _name), _comparison(_symbol), compares=True)


def _element(context: Any, builder: Any, kind: Any, array: Any, index: Any, reach: int = 0) -> Any:
    """Return the address of `array[index]`, from which so many elements more will be reached."""
    array = context.make_array(kind)(context, builder, array)
    if numba.config.BOUNDSCHECK:
        for offset in {0, reach}:
            place = builder.add(index, index.type(offset))
            cgutils.do_boundscheck(context, builder, place, array.nitems)
    return builder.gep(array.data, [index])


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: VectorType) -> Any:
    """Return the address of a vector at `array[index]`, which are the first two arguments."""
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    pointer = _element(context, builder, signature.args[0], values[0], index, vector.width - 1)
    return builder.bitcast(pointer, context.get_value_type(vector).as_pointer())


@intrinsic(prefer_literal=True)
def _load(_: Any, array: Any, index: Any, width: Any) -> Any:
    vector = VectorType(array.dtype, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, vector), align=1)

    return vector(array, index, width), emit


@intrinsic
def _store(_: Any, array: Any, index: Any, vector: VectorType) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, vector), align=1)

    return (types.none(array, index, vector), emit) if array.dtype == vector.dtype else None


@intrinsic
def _first_lane(_: Any, vector: VectorType) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(values[0], ir.IntType(32)(0))

    return vector.dtype(vector), emit


@intrinsic
def _gather(_: Any, array: Any, indices: VectorType) -> Any:
    words = VectorType(types.uint32, indices.width)

    # Plain loads: gather instructions are slower on AMD, and far slower on patched Intel.
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = context.get_value_type(words)(ir.Undefined)
        for lane in map(ir.IntType(32), range(words.width)):
            index = builder.zext(builder.extract_element(values[1], lane), ir.IntType(64))
            element = builder.load(_element(context, builder, array, values[0], index))
            word = context.cast(builder, element, array.dtype, types.uint32)
            found = builder.insert_element(found, word, lane)
        return found

    return (words(array, indices), emit) if indices == words else None


@intrinsic(prefer_literal=True)
def _gather_listed(_: Any, array: Any, indices: Any, first: Any, width: Any) -> Any:
    words = VectorType(types.uint32, width.literal_value)

    # Gather instructions are no faster on AMD, and far slower on patched Intel. Loads are what
    # limits this, so the indices are read two at a time.
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found, wide = context.get_value_type(words)(ir.Undefined), ir.IntType(64)
        start = context.cast(builder, values[2], first, types.intp)
        start = _element(context, builder, indices, values[1], start, words.width - 1)
        for lane in range(0, words.width, 2):
            pair = builder.bitcast(builder.gep(start, [wide(lane)]), wide.as_pointer())
            pair = builder.load(pair, align=4)
            halves = builder.and_(pair, wide(0xFFFFFFFF)), builder.lshr(pair, wide(32))
            for place, index in enumerate(halves, lane):
                word = builder.load(_element(context, builder, array, values[0], index))
                found = builder.insert_element(found, word, ir.IntType(32)(place))
        return found

    fits = array.dtype == indices.dtype == types.uint32
    return (words(array, indices, first, width), emit) if fits else None


def _shuffled(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    mask = ir.VectorType(ir.IntType(32), len(lanes))(lanes)
    return builder.shuffle_vector(first, second, mask)


@intrinsic
def _permute(_: Any, table: VectorType, indices: VectorType) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts, lanes = [], [*map(ir.IntType(32), range(table.width))]
        for first in range(0, indices.width, table.width):
            part = _shuffled(builder, values[1], values[1], [*range(first, first + table.width)])
            found = values[0].type(ir.Undefined)
            for lane in lanes:  # LLVM makes one shuffle of all this
                picked = builder.extract_element(values[0], builder.extract_element(part, lane))
                found = builder.insert_element(found, picked, lane)
            parts.append(found)
        return _joined(builder, parts)

    return VectorType(table.dtype, indices.width)(table, indices), emit


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        both = list(range(2 * parts[0].type.count))
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [_shuffled(builder, one, other, both) for one, other in pairs]
    return parts[0]


@intrinsic(prefer_literal=True)
def _gather_rows(_: Any, array: Any, starts: Any, first: Any, count: Any, width: Any) -> Any:
    row = VectorType(array.dtype, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows, kind = [], context.get_value_type(row).as_pointer()
        for offset in map(ir.IntType(64), range(count.literal_value)):
            place = builder.add(context.cast(builder, values[2], first, types.intp), offset)
            start = builder.load(_element(context, builder, starts, values[1], place))
            start = context.cast(builder, start, starts.dtype, types.intp)
            address = _element(context, builder, array, values[0], start, row.width - 1)
            rows.append(builder.load(builder.bitcast(address, kind), align=1))
        return _joined(builder, rows)

    return VectorType(array.dtype, row.width * count.literal_value)(
        array, starts, first, count, width
    ), emit


@intrinsic(prefer_literal=True)
def _repeat(_: Any, vector: VectorType, times: Any) -> Any:
    lanes = [lane for lane in range(vector.width) for _ in range(times.literal_value)]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _shuffled(builder, values[0], values[0], lanes)

    return VectorType(vector.dtype, len(lanes))(vector, times), emit


@intrinsic(prefer_literal=True)
def _repeat_pair(_: Any, array: Any, index: Any, times: Any) -> Any:
    pairs = VectorType(array.dtype, 2 * times.literal_value)
    words = VectorType(types.uint32, times.literal_value)

    # As one word, the pair is spread by the load itself.
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, VectorType(array.dtype, 2))
        word = builder.load(builder.bitcast(address, ir.IntType(32).as_pointer()), align=1)
        spread = _spread(context, builder, word, types.uint32, words)
        return builder.bitcast(spread, context.get_value_type(pairs))

    return (pairs(array, index, times), emit) if array.dtype == types.int16 else None


@intrinsic(prefer_literal=True)
def _dot_rows(_: Any, left: VectorType, right: VectorType, width: Any) -> Any:
    sums = VectorType(types.int32, left.width // width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = ir.VectorType(ir.IntType(32), left.width)
        terms = builder.mul(builder.sext(values[0], wide), builder.sext(values[1], wide))
        while terms.type.count > sums.width:
            lanes = list(range(terms.type.count))
            terms = builder.add(*(_shuffled(builder, terms, terms, lanes[at::2]) for at in (0, 1)))
        return terms

    return (sums(left, right, width), emit) if left == right else None


def _reduction(name: str) -> Any:
    @intrinsic
    def reduce(_: Any, vector: VectorType) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            kind = ir.FunctionType(values[0].type.element, [values[0].type])
            known_as = f"llvm.vector.reduce.{name}.v{vector.width}i{vector.dtype.bitwidth}"
            return builder.call(
                cgutils.get_or_insert_function(builder.module, kind, known_as), values
            )

        return vector.dtype(vector), emit

    return reduce


@intrinsic
def _as_bits(_: Any, mask: VectorType) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.width)), ir.IntType(64))

    return types.int64(mask), emit


@intrinsic
def _as_halves(_: Any, words: VectorType) -> Any:
    halves = VectorType(types.uint16, 2 * words.width)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(halves))

    return (halves(words), emit) if words.dtype == types.uint32 else None


@intrinsic
def _where(_: Any, mask: VectorType, chosen: Any, otherwise: Any) -> Any:
    vector = _common(chosen, otherwise)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        assert vector
        return builder.select(
            values[0],
            _spread(context, builder, values[1], chosen, vector),
            _spread(context, builder, values[2], otherwise, vector),
        )

    return (vector(mask, chosen, otherwise), emit) if vector else None


@intrinsic
def _choose(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choice = builder.select(*values)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), emit


@intrinsic
def _fill(_: Any, like: VectorType, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[1], number, like)

    return like(like, number), emit


@intrinsic
def _convert(_: Any, vector: VectorType, dtype: Any) -> Any:
    source, target = vector.dtype, dtype.instance_type
    converted = VectorType(target, vector.width)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if isinstance(target, types.Float):
            instruction = builder.sitofp
        elif isinstance(source, types.Float):
            instruction = builder.fptosi
        elif source == types.boolean or target.bitwidth > source.bitwidth:
            instruction = builder.sext if getattr(source, "signed", False) else builder.zext
        else:
            instruction = builder.trunc  # which leaves a vector of the same width as it is
        return instruction(values[0], context.get_value_type(converted))

    return converted(vector, dtype), emit


load: Any = _load
"""`load(array, index, width)` returns the lanes from `array[index]` on, as if it were flat."""
store: Any = _store
"""`store(array, index, vector)` writes the lanes from `array[index]` on."""
as_halves: Any = _as_halves
"""`as_halves(words)` returns twice as many 16-bit lanes, with each word's low half first."""
first_lane: Any = _first_lane
"""`first_lane(vector)` returns the number in lane 0."""
gather: Any = _gather
"""`gather(array, indices)` returns an unsigned 32-bit word for each index into the flat array."""
gather_listed: Any = _gather_listed
"""`gather_listed(array, indices, first, width)` gathers by so many of an array of indices."""
permute: Any = _permute
"""`permute(table, indices)` returns the table's lane at each index. It is quick for 16 bytes."""
gather_rows: Any = _gather_rows
"""`gather_rows(array, starts, first, count, width)` joins the rows at `starts[first:]`."""
repeat: Any = _repeat
"""`repeat(vector, times)` returns each lane so many times, as a row."""
repeat_pair: Any = _repeat_pair
"""`repeat_pair(array, index, times)` repeats the two 16-bit numbers from `array[index]` on."""
dot_rows: Any = _dot_rows
"""`dot_rows(left, right, width)` returns the 32-bit dot product of each pair of signed rows."""
largest: Any = _reduction("umax")
"""`largest(vector)` returns the largest of a vector's unsigned lanes."""
as_bits: Any = _as_bits
"""`as_bits(mask)` returns a number with a bit for each lane, the first lowest."""
where: Any = _where
"""`where(mask, chosen, otherwise)` chooses lane by lane. One of the two may be a number."""
choose: Any = _choose
"""`choose(condition, chosen, otherwise)` picks one of two whole numbers, and never branches."""
fill: Any = _fill
"""`fill(like, number)` returns a vector of the type of `like`, with `number` in every lane."""
convert: Any = _convert
"""`convert(vector, dtype)` wraps integers, cuts floats towards zero, and makes masks 0 or 1."""
index_of: Any = numba.uint64
"""`index_of(number)` returns an index that can't be negative, so numba needn't test that."""
