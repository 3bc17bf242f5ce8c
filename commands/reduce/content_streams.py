"""The parts of content streams that can be deleted without making a stream malformed."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from pdfprobe.commands.reduce.object_graph import Deletion, DeletionGroup, PrunedGraph
from pdfprobe.commands.reduce.syntax import Operation

type _Program = list[tuple[Deletion, Operation]]
"""The remaining operations of a page or of another content stream, each with its deletion."""

TEXT_SHOWING_OPERATORS = {b"Tj", b"TJ", b"'", b'"'}
_NEXT_LINE_OPERATORS = {b"T*", b"'", b'"'}
_CLIPPING_OPERATORS = {b"W", b"W*"}
_PATH_CONSTRUCTION_OPERATORS = {b"m", b"l", b"c", b"v", b"y", b"h", b"re", *_CLIPPING_OPERATORS}
_PATH_PAINTING_OPERATORS = {b"S", b"s", b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*", b"n"}
_OBJECT_PAINTING_OPERATORS = {*TEXT_SHOWING_OPERATORS, b"Do", b"sh", b"ID"}
_END_OPERATOR_BY_BEGIN = {b"q": b"Q", b"BT": b"ET", b"BMC": b"EMC", b"BDC": b"EMC", b"BX": b"EX"}


@dataclass(frozen=True)
class _Statement:
    """One operation, or all operations of one path."""

    deletions: DeletionGroup
    operator: bytes
    paints: bool


@dataclass
class _Block:
    """The content between two paired operators such as `q` and `Q`, or a whole program."""

    begin_operator: bytes = b""
    delimiters: list[Deletion] = field(default_factory=list)
    children: list[_Block | _Statement] = field(default_factory=list)
    paints: bool = False


def find_text_lines_and_graphics(candidate: PrunedGraph) -> Iterator[DeletionGroup]:
    """Yield each painting statement, but all text on one baseline as one group.

    Some files show each glyph with its own operator. A group may be empty.
    """
    for program in _iter_programs(candidate):
        operation_by_deletion = dict(program)
        line: list[Deletion] = []
        baseline = b""
        for statement in _iter_statements(program):
            if statement.operator == b"Tm":
                y_position = _get_last_operand(operation_by_deletion[statement.deletions[0]])
                starts_line = y_position != baseline
                baseline = y_position
            elif statement.operator in (b"Td", b"TD"):
                y_offset = _get_last_operand(operation_by_deletion[statement.deletions[0]])
                starts_line = bool(y_offset.strip(b"-0."))
            else:
                starts_line = statement.operator in _NEXT_LINE_OPERATORS
            if starts_line:
                yield tuple(line)
                line = []
            if statement.operator in TEXT_SHOWING_OPERATORS:
                line += statement.deletions
            elif statement.paints:
                yield statement.deletions
        yield tuple(line)


def find_painting_statements(candidate: PrunedGraph) -> Iterator[DeletionGroup]:
    """Yield each statement that paints. Deleting one changes no state that others depend on."""
    for program in _iter_programs(candidate):
        for statement in _iter_statements(program):
            if statement.paints:
                yield statement.deletions


def find_nonpainting_blocks(candidate: PrunedGraph) -> Iterator[DeletionGroup]:
    """Yield each program's nonpainting tail, and each outermost block that paints nothing."""
    for program in _iter_programs(candidate):
        required = _find_required_operations(program)
        children = _parse_blocks(program).children
        tail_start = len(children)
        while tail_start and not children[tail_start - 1].paints:
            tail_start -= 1
        yield tuple(
            deletion
            for child in children[tail_start:]
            for deletion in _collect_deletions(child)
            if deletion not in required
        )
        pending = deque(children[:tail_start])
        while pending:
            child = pending.popleft()
            if not isinstance(child, _Block):
                continue
            if child.paints:
                pending.extend(child.children)
            elif required.isdisjoint(deletions := _collect_deletions(child)):
                yield deletions


def find_state_operations(candidate: PrunedGraph) -> Iterator[DeletionGroup]:
    """Yield each optional state change, and the delimiters of each block but a text object."""
    for program in _iter_programs(candidate):
        required = _find_required_operations(program)
        pending = deque(_parse_blocks(program).children)
        while pending:
            child = pending.popleft()
            if isinstance(child, _Block):
                pending.extend(child.children)
                if child.begin_operator != b"BT":
                    yield tuple(child.delimiters)
            elif not child.paints and child.deletions[0] not in required:
                yield child.deletions


def _get_last_operand(operation: Operation) -> bytes:
    """Return the word before the operator, or the only word of `operation`."""
    return operation.source.split()[-2:][0]


def _iter_programs(candidate: PrunedGraph) -> Iterator[_Program]:
    """Yield a program for each page, and then for each content stream that is on no page."""
    graph = candidate.graph
    unvisited = dict.fromkeys(number for number in candidate.objects if number in graph.contents)
    for page in candidate.pages:
        contents = dict(candidate.iter_entries(graph.get_dictionary(page))).get(b"/Contents")
        nodes = contents, *(item for _, item in candidate.iter_items(graph.get_array(contents)))
        stream_numbers = [node for node in nodes if isinstance(node, int) and node in unvisited]
        # A page's streams are one program, since a block may end in the next stream.
        program: _Program = []
        for stream_number in stream_numbers:
            unvisited.pop(stream_number, None)
            program.extend(candidate.iter_operations(stream_number))
        yield program
    for stream_number in unvisited:
        yield list(candidate.iter_operations(stream_number))


def _iter_statements(program: _Program) -> Iterator[_Statement]:
    path: list[Deletion] = []
    is_clipping_path = False
    for deletion, (operator, _) in program:
        if operator in _PATH_CONSTRUCTION_OPERATORS:
            path.append(deletion)
            is_clipping_path |= operator in _CLIPPING_OPERATORS
        elif operator in _PATH_PAINTING_OPERATORS:
            only_clips = is_clipping_path and operator == b"n"
            yield _Statement((*path, deletion), operator, paints=not only_clips)
            path = []
            is_clipping_path = False
        else:
            yield _Statement((deletion,), operator, paints=operator in _OBJECT_PAINTING_OPERATORS)


def _parse_blocks(program: _Program) -> _Block:
    """Return the root of the tree of blocks in `program`."""
    stack = [_Block()]
    for statement in _iter_statements(program):
        if statement.operator in _END_OPERATOR_BY_BEGIN:
            block = _Block(statement.operator, delimiters=list(statement.deletions))
            stack[-1].children.append(block)
            stack.append(block)
        elif statement.operator == _END_OPERATOR_BY_BEGIN.get(stack[-1].begin_operator):
            stack.pop().delimiters.extend(statement.deletions)
        else:
            stack[-1].children.append(statement)
            if statement.paints:
                _mark_as_painting(stack)
    return stack[0]


def _mark_as_painting(open_blocks: list[_Block]) -> None:
    for block in reversed(open_blocks):
        if block.paints:  # Then so do all the blocks around it.
            break
        block.paints = True


def _collect_deletions(root: _Block | _Statement) -> DeletionGroup:
    """Return the deletions that remove `root` and everything in it."""
    deletions: list[Deletion] = []
    pending = deque([root])
    while pending:
        node = pending.popleft()
        if isinstance(node, _Statement):
            deletions += node.deletions
        else:
            deletions += node.delimiters
            pending.extend(node.children)
    return tuple(deletions)


def _find_required_operations(program: _Program) -> set[Deletion]:
    """Find what keeps painted content valid and in position: fonts, matrices and glyph metrics."""
    required: set[Deletion] = set()
    font: list[Deletion] = []
    transformations: list[Deletion] = []
    text_positioning: list[Deletion] = []
    saved_states: list[tuple[list[Deletion], list[Deletion]]] = []
    for deletion, (operator, _) in program:
        if operator == b"q":
            saved_states.append((font, transformations))
        elif operator == b"Q" and saved_states:
            font, transformations = saved_states.pop()
        elif operator == b"Tf":
            font = [deletion]
        elif operator == b"cm":
            # A new list, since a saved state may hold the old one.
            transformations = [*transformations, deletion]
        elif operator in (b"BT", b"Tm"):
            text_positioning = [deletion]
        elif operator in (b"Td", b"TD", b"T*", b"TL"):
            text_positioning.append(deletion)
        elif operator in (b"d0", b"d1"):
            required.add(deletion)
        elif operator in _OBJECT_PAINTING_OPERATORS or operator in _PATH_PAINTING_OPERATORS:
            required.update(transformations)
            transformations = []
            if operator in TEXT_SHOWING_OPERATORS:
                required.update(font, text_positioning)
                text_positioning = []
    return required
