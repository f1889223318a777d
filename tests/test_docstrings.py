"""Every public name has a docstring with its parameters and an example, which doctest runs."""

import inspect
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import click
import pytest

import plakit
from plakit.cli.main import COMMANDS, pla

reference = SimpleNamespace(**run_path(str(Path(__file__).parents[1] / "docs/reference/make.py")))
NAMES = {name: each for part in reference.public_names().values() for name, each in part.items()}
METHODS = {
    m.__qualname__: m for each in NAMES.values() for m in reference.members(each)[0].values()
}


def test_the_reference_has_every_public_name():
    assert set(plakit.__all__) | set(plakit.visual.__all__) <= NAMES.keys()


@pytest.mark.parametrize("name", NAMES | METHODS)
def test_a_docstring_has_its_parameters_and_an_example(name):
    thing = (NAMES | METHODS)[name]
    prose, arguments, attributes, example = reference.parse(thing)
    described = [each for names in arguments for each in names.split(", ")]
    assert sorted(described) == sorted(p.name for p in reference.parameters(thing))
    assert prose and example
    assert [name for name, meaning in attributes.items() if not meaning] == []


@pytest.mark.parametrize("name", [name for name in NAMES if hasattr(NAMES[name], "get_params")])
def test_an_estimator_lists_its_fitted_attributes(name):
    fitted = NAMES[name]().fit([[0, 1], [1, 0], [1, 1]], [0, 1, 1])
    listed = {each for names in reference.parse(NAMES[name])[2] for each in names.split(", ")}
    found = {each for each in dir(fitted) if each.endswith("_") and not each.startswith("_")}
    assert listed == found - {"n_features_in_"}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_explains_each_option_and_has_an_example(name):
    command = pla.get_command(None, name)
    assert [p.name for p in command.params if isinstance(p, click.Option) and not p.help] == []
    assert f"\n  pla {name}" in inspect.cleandoc(command.help)


def test_help_puts_the_common_options_first(pla):
    text = pla("train", "--help").stdout
    words = ["--model", "\nTraining:", "--eta", "--label ", "--promotion", "--delimiter"]
    places = [text.index(word) for word in words]
    assert places == sorted(places)
