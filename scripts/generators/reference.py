"""docs/reference.md."""

from collections.abc import Iterable

from generators.description import Operand, Operation, Option

INTRODUCTION = """\
# Reference

<!-- Written by scripts/generate from `cubekiln describe`. -->

Each operation is a command (`cubekiln lookup`), a C function (`ckn_lookup`), a method of
`cubekiln::Context` and an IDL function (`ckn_lookup`). An option is written `--no-data -9999` on
the command line, `"no-data=-9999"` in C and C++, and `NO_DATA=-9999` in IDL. An operand is an array
or a file. The required ones are positional; any other is given by name, like an option.
"""


def _table(titles: list[str], rows: Iterable[list[str]]) -> str:
    lines = [titles, ["---"] * len(titles), *rows]
    return "".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines
    )


def _values(option: Option) -> str:
    if "choices" in option:
        return ", ".join(f"`{choice}`" for choice in option["choices"])
    kind: str = "on, off" if option["kind"] == "flag" else option["kind"]
    if "least" not in option:
        return kind
    style = ".0f" if kind.startswith("integer") else "g"
    if "most" in option:
        return f"{kind}, {option['least']:{style}} to {option['most']:{style}}"
    return f"{kind}, from {option['least']:{style}}"


def _options(options: Iterable[Option]) -> str:
    rows = (
        [f"`{each['name']}`", _values(each), each.get("default", ""), each["help"]]
        for each in options
    )
    return _table(["Option", "Values", "Default", "Meaning"], rows)


def _operand_row(operand: Operand) -> list[str]:
    kind = f"{operand.role} file" if operand.form == "path" else operand.role
    return [
        f"`{operand.name}`",
        kind if operand.presence == "required" else f"optional {kind}",
        operand.help,
    ]


def _section(operation: Operation, earlier: list[Operation]) -> str:
    parts = [
        f"## {operation.name}\n",
        f"{operation.summary}\n",
        f"```text\ncubekiln {operation.example}\n```\n",
    ]
    if operation.operands:
        parts.append(_table(["Operand", "Kind", "Meaning"], map(_operand_row, operation.operands)))
    twin = next((other for other in earlier if other.options == operation.options), None)
    if operation.options:
        parts.append(
            f"Options: as for [{twin.name}](#{twin.name}).\n"
            if twin
            else _options(operation.options)
        )
    if names := [f"`{option['name']}`" for option in operation.storage_options]:
        parts.append(f"For [reading and writing](#reading-and-writing): {', '.join(names)}.\n")
    return "\n".join(parts)


def page(operations: list[Operation], common_options: list[Option]) -> str:
    storage = {option["name"]: option for each in operations for option in each.storage_options}
    return "\n".join(
        [
            INTRODUCTION,
            _table(
                ["Operation", "Does"],
                ([f"[{each.name}](#{each.name})", each.summary] for each in operations),
            ),
            "## Options of every operation\n",
            _options(common_options),
            "## Reading and writing\n",
            _options(storage.values()),
            *(
                _section(operation, operations[:number])
                for number, operation in enumerate(operations)
            ),
        ]
    )
