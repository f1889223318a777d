"""Writes python.md and commands.md from the docstrings and the --help texts: `make reference`.

With --check it writes nothing, and fails if a page is out of date.
"""

import inspect
import re
import sys
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

import click
from docstring_parser import google

from plakit.cli.help_sections import by_section
from plakit.cli.main import COMMANDS, pla
from plakit.text.sides import capital

# The parts of the Python page. A test fails if a public name is missing here.
PARTS = {
    "Training and predicting": "train Model load_model predict Predictions Evaluation "
    "cross_validate CrossValidation find_suspects Suspects",
    "Estimators for scikit-learn": "Perceptron PocketPerceptron AveragedPerceptron AutoPerceptron "
    "FewestErrorsPerceptron KernelPerceptron Adaline PassiveAggressive Winnow",
    "Data": "read_dataset Dataset load_example data.generators.generate data.generators.Sample "
    "data.Encoding data.reading.plan_reading data.fitting.LocalTables",
    "Studying a run": "steps StepTable Trace write_trace run_experiment Experiment",
    "Separability": "check_separability Verdict Blame Coefficients FewestColumns verify "
    "Verification",
    "Pictures and pages": "plot_data plot_boundary plot_update plot_steps plot_passes plot_errors "
    "plot_cost plot_proof plot_experiment animate save_animation Animation play "
    "write_training_report write_check_report Page",
    "Errors and warnings": "InputError ReadingWarning",
}
# Members that only plakit's own modules use.
INTERNAL = {
    "BaseDataset": "options partitions unit codes_of lines_of files_of moments invented_columns "
    "is_exact influence encoded_by describe label_column roles",
    "Dataset": "of labelled can_be_scored kept require_known_labels",
    "Decision": "within rounded survives_rounding overlap standardised_bound cuts",
    "Encoding": "identity label_values has_names is_identity boundary with_indices carried_over "
    "usable transform_usable to_json from_json",
    "Evaluation": "of class_rows to_json",
    "Experiment": "statistics traced",
    "LocalTables": "map gather",
    "Model": "read scores_of codes_of labels_of probabilities_of start_for widened",
    "Predictions": "for_each_row",
    "StepTable": "shows_rounding shown point alphas columns",
    "Trace": "weights_shape",
    "Verdict": "scaled_from brief_coefficients",
}

NOTICE = "<!-- Written by `make reference`. To change this page, edit {}. -->"
PYTHON_OPENING = """\
# Python reference

Every name on this page comes from `plakit`, unless its entry shows another module. `help(name)`
shows the same text. Rows count from 0. The examples read the files in [examples/](../../examples),
so run them from the top folder of the repository, after this line:

```pycon
>>> from plakit import *

```"""


def public_names():
    """For each part of the page, its objects by their paths under `plakit`."""
    return {
        title: {name: resolve_name(f"plakit.{name}") for name in names.split()}
        for title, names in PARTS.items()
    }


def members(cls):
    """The public methods and the public properties that plakit gives a class."""
    bases = [base for base in getattr(cls, "__mro__", []) if base.__module__.startswith("plakit")]
    hidden = " ".join(INTERNAL.get(base.__name__, "") for base in bases).split()
    found = {
        name: getattr(member, "__func__", member)  # the function inside a class method
        for base in reversed(bases)
        for name, member in vars(base).items()
        if not name.startswith("_") and name not in hidden
    }
    return (
        {name: each for name, each in found.items() if inspect.isfunction(each)},
        {
            name: each
            for name, each in found.items()
            if isinstance(each, property | cached_property)
        },
    )


def parameters(thing):
    """What users pass. Of the classes, they call only the estimators."""
    if inspect.isclass(thing) and not hasattr(thing, "get_params"):
        return []
    return [
        p for p in inspect.signature(thing).parameters.values() if p.name not in ("self", "cls")
    ]


def parse(thing):
    """A docstring's prose, its parameters, its attributes (properties too), and its example."""
    text, prompt, example = inspect.cleandoc(thing.__doc__ or "").partition(">>> ")
    parsed, entries = google.parse(text), {"param": {}, "attribute": {}}
    for entry in parsed.params:
        entries[entry.args[0]][entry.arg_name] = entry.description
    for name, member in members(thing)[1].items():
        entries["attribute"].setdefault(name, (member.__doc__ or "").partition(">>>")[0])
    prose = (parsed.description or "").strip()
    return prose, entries["param"], entries["attribute"], prompt + example


def table(heading, rows):
    def line(cells):
        return "| " + " | ".join(" ".join(c.replace("|", r"\|").split()) for c in cells) + " |"

    return "\n".join(map(line, [heading, ["---"] * len(heading), *rows])) if rows else ""


def link(title):
    return f"[{title}](#{re.sub(r'[^a-z0-9_ -]', '', title.lower()).replace(' ', '-')})"


def entry(title, thing, level, explained):
    """`explained` has the class that first showed each row. Later classes only name that row."""
    prose, arguments, attributes, example = parse(thing)
    given = {p.name: p.replace(annotation=p.empty) for p in parameters(thing)}
    defaults = {name: f"`{p.default!r}`" for name, p in given.items() if p.default is not p.empty}
    yield f"{'#' * level} {title}"
    if inspect.isfunction(thing):
        yield f"`{title.rpartition('.')[2]}{inspect.Signature(list(given.values()))}`"
        place = list(given).index
        arguments = dict(sorted(arguments.items(), key=lambda pair: place(pair[0].split(",")[0])))
        explained = {}
    yield prose

    for kind, entries in {"Parameter": arguments, "Attribute": attributes}.items():
        rows, repeats = [], defaultdict(list)
        for names, text in entries.items():
            code = "`" + names.replace(", ", "`, `") + "`"
            default = ", ".join(defaults[name] for name in names.split(", ") if name in defaults)
            if (first := explained.setdefault((names, text), title)) == title:
                rows.append([code, *[default] * (kind == "Parameter"), capital(text)])
            else:
                repeats[first].append(f"{code} (default {default})" if default else code)
        yield table([kind, *["Default"] * (kind == "Parameter"), "Meaning"], rows)
        for first, names in repeats.items():
            yield f"{kind}s that are explained under {link(first)}: {', '.join(names)}."
    example = re.sub(r">>> from plakit import .*\n", "", example)  # the page imports everything
    yield example and f"```pycon\n{example}\n\n```"


def python_page():
    yield NOTICE.format("the docstrings")
    yield PYTHON_OPENING
    parts, titles, explained = public_names(), {}, {}
    yield "\n".join(
        f"- **{part}:** " + ", ".join(link(path.rpartition(".")[2]) for path in things)
        for part, things in parts.items()
    )
    for part, things in parts.items():
        yield f"## {part}"
        for path, thing in things.items():
            module, _, name = path.rpartition(".")
            if name != thing.__name__:
                yield f"### {name}\n\nThis is another name for {link(thing.__name__)}."
                continue
            heading, *body = entry(name, thing, 3, explained)
            origin = module and f"```python\nfrom plakit.{module} import {name}\n```"
            yield from [heading, origin, *body]
            methods = {m: f"{name}.{method}" for method, m in members(thing)[0].items()}
            if shared := [link(titles[method]) for method in methods if method in titles]:
                yield f"It also has these methods: {', '.join(shared)}."
            for method, title in methods.items():
                if titles.setdefault(method, title) == title:
                    yield from entry(title, method, 4, explained)


def help_text(command):
    """Click keeps the line breaks of a paragraph that starts with a backspace."""
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        is_verbatim = paragraph.startswith("\b\n")
        yield f"```text\n{paragraph[2:]}\n```" if is_verbatim else paragraph


def option_table(options):
    # Click's own help records differ between its versions, so they are not used.
    def row(option):
        choices = "|".join(getattr(option.type, "choices", []))
        value = "" if option.is_flag else option.metavar or choices or option.type.name.upper()
        flags = ", ".join(f"`{f'{flag} {value}'.strip()}`" for flag in option.opts)
        flags += "".join(f", `{flag}`" for flag in option.secondary_opts)
        default = f" [default: {option.default}]" if option.show_default else ""
        return [flags, (option.help or "") + default + " [required]" * option.required]

    return table(["Option", "Meaning"], [*map(row, options)])


def commands_page():
    yield NOTICE.format("the --help texts in src/plakit/cli")
    yield "# Command reference"
    yield "`pla COMMAND --help` shows the same text. File lines and columns count from 1."
    commands = {f"pla {name}": pla.get_command(None, name) for name in COMMANDS}
    summaries = [[link(name), next(help_text(command))] for name, command in commands.items()]
    yield table(["Command", "What it does"], summaries)
    uses = Counter(option for command in commands.values() for option in command.params)
    shared = {}
    for name, command in commands.items():
        arguments = [p for p in command.params if isinstance(p, click.Argument)]
        usage = [name, *(p.metavar or p.name.upper() for p in arguments), "[OPTIONS]"]
        yield from [f"## {name}", f"`{' '.join(usage)}`", *help_text(command)]
        sections = by_section(command.params)
        common = {title: each for title, each in sections.items() if title and uses[each[0]] > 1}
        own = [option for title in sections if title not in common for option in sections[title]]
        yield option_table(own)
        if common:
            yield f"It also takes the options under: {'; '.join(map(link, common))}."
        shared |= common
    yield "## Options that several commands share"
    for title, options in by_section([o for each in shared.values() for o in each]).items():
        yield from [f"### {title}", option_table(options)]


def main():
    for name, blocks in {"python.md": python_page(), "commands.md": commands_page()}.items():
        path, text = Path(__file__).with_name(name), "\n\n".join(filter(None, blocks)) + "\n"
        if "--check" not in sys.argv:
            path.write_text(text, encoding="utf-8", newline="\n")
        elif path.read_text(encoding="utf-8") != text:
            sys.exit(f"docs/reference/{name} is out of date. Run `make reference`.")


if __name__ == "__main__":
    main()
