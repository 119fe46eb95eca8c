"""Fails unless every include in include/reckon points to a layer that its own may use.

The engine never includes a feature, and a feature includes no other.
"""

import re
import sys
from pathlib import Path

HEADERS = Path(__file__).parent.parent / "include" / "reckon"
INCLUDE = re.compile(r'^\s*#\s*include\s*(?:<reckon/([^>]+)>|"([^"]+)")', re.MULTILINE)

ARITHMETIC = {"base", "exact", "reduction", "input"}
RUNTIMES = {"cpu/runtime", "gpu/runtime"}
ENGINE = ARITHMETIC | RUNTIMES | {"cpu/kernels", "gpu/kernels", "array", "view", "dispatch"}
FEATURES = {"keys", "series", "series/scan", "series/windows", "product", "elementary"}

# Each layer, and the others that it may include. docs/internals/architecture.md draws this.
MAY_INCLUDE: dict[str, set[str]] = {
    "base": set(),
    "exact": {"base"},
    "reduction": {"base", "exact"},
    "input": {"base", "exact", "reduction"},
    "cpu/runtime": {"base"},
    "gpu/runtime": {"base"},
    "cpu/kernels": ARITHMETIC | {"cpu/runtime"},
    "gpu/kernels": ARITHMETIC | {"gpu/runtime"},
    "array": RUNTIMES | {"base"},
    "view": {"base", "input", "array"},
    "dispatch": ENGINE,
    "keys": ENGINE,
    "series": ENGINE,
    "series/scan": ENGINE | {"series"},
    "series/windows": ENGINE | {"series"},
    "product": ENGINE,
    "elementary": ENGINE,
    "interop": ENGINE | FEATURES,
    "public": ENGINE | FEATURES | {"interop"},
}


def layer_of(path: str) -> str | None:
    if "/" not in path:
        return "public"
    layers = [layer for layer in MAY_INCLUDE if path.startswith(f"{layer}/")]
    return max(layers, key=len, default=None)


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
    for own, other in (("/cpu/", "/gpu/"), ("/gpu/", "/cpu/")):
        if own in f"/{path}" and any(other in f"/{ours}" for ours, _ in INCLUDE.findall(text)):
            problems.append(f"{path} may not include the other back end")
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
