"""Fails unless every include in include/reckon points to a layer that its own may use."""

import re
import sys
from pathlib import Path

HEADERS = Path(__file__).parent.parent / "include" / "reckon"
INCLUDE = re.compile(r'^\s*#\s*include\s*(?:<reckon/([^>]+)>|"([^"]+)")', re.MULTILINE)

ENGINE = {"base", "exact", "reduction", "input", "walk"}
RUNTIMES = {"cpu/runtime", "gpu/runtime"}
BELOW_DISPATCH = ENGINE | RUNTIMES | {"cpu/kernels", "gpu/kernels", "array", "view"}

# Each layer, and the others that it may include. docs/architecture.md draws this.
MAY_INCLUDE: dict[str, set[str]] = {
    "base": set(),
    "exact": {"base"},
    "reduction": {"base", "exact"},
    "input": {"base", "exact", "reduction"},
    "walk": {"base", "exact", "reduction", "input"},
    "cpu/runtime": {"base"},
    "gpu/runtime": {"base"},
    "cpu/kernels": ENGINE | {"cpu/runtime"},
    "gpu/kernels": ENGINE | {"gpu/runtime"},
    "array": RUNTIMES | {"base"},
    "view": {"base", "input", "array"},
    "dispatch": BELOW_DISPATCH,
    "interop": BELOW_DISPATCH | {"dispatch"},
    "public": BELOW_DISPATCH | {"dispatch", "interop"},
}


def layer_of(path: str) -> str | None:
    if "/" not in path:
        return "public"
    return next((layer for layer in MAY_INCLUDE if path.startswith(f"{layer}/")), None)


def problems_in(path: str) -> list[str]:
    layer = layer_of(path)
    if layer is None:
        return [f"{path} is in no layer"]
    text = (HEADERS / path).read_text()
    problems = [
        f"{path} may not include {ours or quoted}"
        for ours, quoted in INCLUDE.findall(text)
        if quoted or layer_of(ours) not in MAY_INCLUDE[layer] | {layer}
    ]
    includes = re.findall(r"^#include .*", text, re.MULTILINE)
    if layer == "public" and not (
        "base/prologue.hpp" in includes[0] and text.endswith("base/epilogue.hpp>\n")
    ):
        problems.append(f"{path} must begin with base/prologue.hpp, and end with base/epilogue.hpp")
    return problems


def main() -> None:
    paths = sorted(str(path.relative_to(HEADERS)) for path in HEADERS.rglob("*.*"))
    problems = [problem for path in paths for problem in problems_in(path)]
    if problems:
        sys.exit("\n".join(problems))
    print(f"The includes of all {len(paths)} headers point down.")


if __name__ == "__main__":
    main()
