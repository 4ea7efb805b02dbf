"""Reading the YAML or JSON of a tmuxinator or tmuxp project, with every scalar as typed: `yes` is no boolean."""

import re
from pathlib import Path
from typing import Any

from lattices.core.host import configs

#: Stands where embedded Ruby did.
RUBY_MARK = "RUBY-WAS-HERE"
_RUBY_LINE = re.compile(r"^[ \t]*+<%[^=].*%>[ \t]*+$", re.MULTILINE)
_RUBY = re.compile(r"<%(?:(?!<%).)*?%>")
_NO_TEXT = re.compile("[\0\ud800-\udfff]")
#: With each alias written out, since a few lines of them can stand for a thousand million.
_MOST_VALUES = 5000


def load(source: Path, text: str, losses: list[str]) -> dict[str, Any]:
    import yaml

    if _RUBY.search(re.sub(r"(?m)^[ \t]*+#.*", "", text)):
        losses.append("Embedded Ruby (<% %>): it was not evaluated, so check the panes.")
    if source.suffix.lower() == ".json":
        text = configs.strict(text).replace("\t", " ")
    try:
        project = _document(source, _RUBY.sub(RUBY_MARK, _RUBY_LINE.sub("", text.replace("\r\n", "\n"))))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise configs.broken(source, line, str(error.problem)) from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        raise configs.broken(source, 1, "it holds control characters, or is nested too deeply") from None
    if not isinstance(project, dict):
        raise configs.broken(source, 1, "it is not a tmuxinator or tmuxp project")
    return {str(key).lower(): value for key, value in project.items()}


def _document(source: Path, text: str) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        pass

    for kind in ("bool", "int", "float", "timestamp"):
        Loader.add_constructor(f"tag:yaml.org,2002:{kind}", lambda _, node: node.value)
    loader: Any = Loader(text)
    nodes = [root] if (root := loader.get_single_node()) else []
    for node in nodes:
        if isinstance(node, yaml.ScalarNode) and _NO_TEXT.search(node.value):
            raise configs.broken(source, node.start_mark.line + 1, "an escape stands for no character")
        if isinstance(node, yaml.SequenceNode):
            nodes += node.value
        elif isinstance(node, yaml.MappingNode):
            nodes += [each for pair in node.value for each in pair]
        if len(nodes) > _MOST_VALUES:
            raise configs.broken(source, 1, f"it holds more than {_MOST_VALUES:,} values")
    return root and loader.construct_document(root)
