"""A notebook's cells as HTML that needs no script and no network. Their own HTML stays text."""

import html
import re
from collections.abc import Iterable
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt

from fhlib.classroom.grading.notebook import PICTURE_TYPES, Cell

#: As in Jupyter, mathematics is taken out before Markdown can read its _ and *.
CODE_OR_MATHEMATICS = re.compile(
    r"(?P<code>(?P<fence>`+|~~~).+?(?P=fence)|\\\$)"
    r"|\$\$(?P<block>.+?)\$\$|\\{1,2}\[(?P<bracket>.+?)\\{1,2}\]"
    r"|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.+?\\end\{(?P=name)\})"
    r"|\$(?P<inline>(?:(?!\n\n)[^$])+)\$|\\{1,2}\((?P<parenthesis>.+?)\\{1,2}\)",
    re.DOTALL,
)
#: Colab writes a pasted picture into the text.
PICTURE = re.compile(rf"data:(?:{'|'.join(PICTURE_TYPES)});base64,[\w+/=\s]+")
SHOWN_BELOW = re.compile(rf"!\[[^]]*\]\((?:attachment:[^)]*|{PICTURE.pattern})\)|{PICTURE.pattern}")
#: The MathML attributes that only lay out. \href and \style would make others.
LAYOUT = re.compile(
    "display|displaystyle|scriptlevel|mathvariant|stretchy|fence|form|accent|linethickness"
    "|columnalign|movablelimits|[lr]space|m(in|ax)size|width"
)
STAND_IN = "\ue000"  # a character that no font has


def as_html(cells: Iterable[Cell]) -> str:
    """Markdown with its mathematics, other cells as they were typed, and each cell's pictures."""
    parts = []
    for cell in cells:
        text = SHOWN_BELOW.sub("[picture]", cell.source)
        parts.append(_markdown(text) if cell.kind == "markdown" else _verbatim(text))
        for picture in (*cell.pictures, *PICTURE.findall(cell.source)):
            parts.append(f'<img alt="a picture in the answer" src="{html.escape(picture)}">')
    return "\n".join(parts)


def as_typed(cells: Iterable[Cell]) -> str:
    """The cells' source, for a formula that does not come out as its author saw it."""
    return _verbatim(SHOWN_BELOW.sub("[picture]", "\n\n".join(cell.source for cell in cells)))


def _verbatim(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


def _markdown(text: str) -> str:
    formulas = []

    def take_out(found: re.Match) -> str:
        if found["code"]:
            return found[0]
        formulas.append(_formula(found))
        return f"{STAND_IN}{len(formulas) - 1}{STAND_IN}"

    text = CODE_OR_MATHEMATICS.sub(take_out, text.replace(STAND_IN, ""))
    # With no links, pictures or named languages, no attribute can hold a student's text.
    reader = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
    reader.add_render_rule("fence", lambda _, tokens, at, *rest: _verbatim(tokens[at].content))
    stand_ins = {f"{STAND_IN}{n}{STAND_IN}": formula for n, formula in enumerate(formulas)}
    return re.sub(
        rf"{STAND_IN}\d+{STAND_IN}", lambda found: stand_ins.get(found[0], ""), reader.render(text)
    )


def _formula(found: re.Match) -> str:
    inline = found["inline"] or found["parenthesis"]
    latex = inline or found["block"] or found["bracket"] or found["environment"]
    # The converter knows one way to align equations, and only there do browsers break lines.
    latex = re.sub(
        r"(\\(?:begin|end))\{(?:aligned|eqnarray|gather|gathered)\*?\}", r"\1{align*}", latex
    )
    if "\\\\" in latex and "\\begin" not in latex:
        latex = rf"\begin{{align*}}{latex}\end{{align*}}"
    try:
        formula = convert_to_element(latex, display="inline" if inline else "block")
    except Exception:  # the converter has no one error for LaTeX that it cannot read
        return f"<code>{html.escape(found[0])}</code>"
    for element in formula.iter():
        element.text = html.unescape(element.text or "")  # it spells signs as entities
        element.attrib = {k: v for k, v in element.attrib.items() if LAYOUT.fullmatch(k)}
    return ElementTree.tostring(formula, encoding="unicode", method="html")
