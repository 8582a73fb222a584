"""Writes TypeScript: the words of the enums, and the types of commands and profiles."""
from __future__ import annotations

from collections.abc import Iterator

from layout import POINTED_TO, PUBLIC, Layout, leaves
from schema import Field, Schema

TYPES = {"Vec3": "Vec3Like", "Position": "Vec3Like", "Quat": "QuatLike",
         "Bones": "readonly TransformLike[] | PackedBones", "uint64": "Id", "string": "string", "bool": "boolean"}
ONLY_FOR_THE_SDK = {"Spawn.generation", "Spawn.restore", "Signal.restore", "Stage.restore"}


def words(names: list[str]) -> str:
    return "[" + ", ".join('"none"' if name == "unspecified" else f'"{name}"' for name in names) + "]"


def member(field: Field) -> Iterator[str]:
    kind = TYPES.get(field.type_name or field.type, field.type_name or "number")
    if field.type == "enum":
        kind = f"(typeof ENUMS.{field.type_name})[number]"
    if comment := " ".join(filter(None, [field.help, field.summary])):
        yield f"  /** {comment} */"
    is_required = field.required or field.message == "Command" or field.key in POINTED_TO
    yield f"  {field.name}{'' if is_required else '?'}: {f'readonly {kind}[]' if field.is_repeated else kind};"


def module(schema: Schema, layouts: dict[str, Layout]) -> Iterator[str]:
    yield 'import type { Id, PackedBones, QuatLike, TransformLike, Vec3Like } from "./types.js";\n'
    yield "/** The names of each enum's values, each at its number. */\nexport const ENUMS = {"
    yield from (f"  {enum}: {words(schema.words(enum))}," for enum in schema.enums if "_" not in enum)
    yield f"  Command: {words(['none'] + [field.name for field in schema.messages['Command']])},"
    for choice in "timing", "module":
        names = [field.name for field in schema.messages["Rule"] if field.choice == choice]
        yield f"  {choice.title()}: {words(['none', *names])},"
    yield "} as const;\n\n/** The enum of each field that has one, by its struct and path. */"
    yield "export const FIELD_ENUMS = {"
    for message, struct in PUBLIC.items():
        yield from (f'  "{struct}.{path}": ENUMS.{leaf.field.type_name},'
                    for path, leaf in leaves(layouts, message).items() if leaf.type == "enum")
    yield "};"
    for message, fields in schema.messages.items():
        if schema.files[message] in ("command", "profile") and not fields:
            yield f"\nexport type {message} = Record<string, never>;"
        elif schema.files[message] in ("command", "profile"):
            yield f"\nexport interface {message} {{"
            yield from (line for field in fields if field.key not in ONLY_FOR_THE_SDK for line in member(field))
            yield "}"
