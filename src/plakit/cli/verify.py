"""`pla verify`: check a certificate, without repeating or trusting the search."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from plakit.cli import terminal
from plakit.cli.data_options import format_options
from plakit.cli.outputs import json_option
from plakit.support import files, progress
from plakit.support.errors import InputError
from plakit.text.phrases import counted

if TYPE_CHECKING:
    from plakit.data import Dataset


@click.command("verify")
@click.argument("certificate_path", metavar="CERTIFICATE")
@click.argument("path", metavar="DATA")
@json_option
@format_options
def command(certificate_path: str, path: str, as_json: bool, data: dict[str, Any]) -> None:
    """Check a certificate from `pla check` against its data.

    The data is read with the options that the certificate records. The exit status is 0 if all
    that it claims is proved, and 1 if it is rejected.

    \b
    Example:
      pla verify proof.json data.csv
    """
    from plakit.data import read_dataset
    from plakit.separability import verifier

    with files.read_document(certificate_path, "certificate", verifier.VERSION) as certificate:
        try:
            verifier.check_seal(certificate)  # before its options are acted on
            about = certificate["data"]
            try:
                dataset = read_dataset(path, **(about["options"] | data))
            except InputError as error:
                if not (about["options"] and os.path.exists(path)):
                    raise
                misfit = f"it cannot be read with the certificate's options ({error})"
                raise verifier.Rejected(misfit) from error
            verifier.require(about["classes"] == list(dataset.classes), "it is about other classes")
            if "transforms" in about:
                dataset = _as_rounded_on_a_cluster(dataset, about["transforms"])
            with progress.task("Verifying"):
                verifier.verify(certificate, dataset.X, dataset.codes, dataset.x0)
        except verifier.Rejected as reason:
            proved, lines = (
                [],
                [f"Rejected: {certificate_path} proves nothing about {path}: {reason}."],
            )
        else:
            proved = [line for claim in certificate["claims"] for line in _proved(claim, dataset)]
            heading = f"Verified in exact arithmetic{_options(about['options'])}:"
            lines = [*dataset.describe(), "", heading, *proved]
    if as_json:
        reason_given = None if proved else lines[0]
        terminal.say_json({"verified": bool(proved), "proved": proved, "reason": reason_given})
    else:
        terminal.say("\n".join(lines))
    click.get_current_context().exit(0 if proved else terminal.NEGATIVE)


def _as_rounded_on_a_cluster(dataset: "Dataset", stated: dict[str, Any]) -> "Dataset":
    from plakit.data.fitting import restated
    from plakit.separability import verifier

    features = restated(dataset.encoding.features, dataset.table, stated)
    if features is None:
        raise verifier.Rejected("its means or scales are not those of this data")
    return dataset.encoded_by(replace(dataset.encoding, features=features))


def _options(options: dict[str, Any]) -> str:
    """They decide which numbers the proof is about, so the reader has to see them."""
    words = [
        f"{name} = {','.join(value) if isinstance(value, list) else value}"
        for name, value in options.items()
    ]
    return f", for the data as read with {'; '.join(words)}" if words else ""


def _proved(claim: dict[str, Any], dataset: "Dataset") -> Iterator[str]:
    from plakit.text.verdicts import at_least, at_most, places, updates_allowed

    names = [f'"{label}"' for label in dataset.classes]
    positive = names.pop(claim["positive"])
    split = f"{positive} from {names[0] if len(names) == 1 else 'the rest'}"
    plane = "hyperplane" if dataset.x0 else "hyperplane through the origin"
    if claim["separable"]:
        yield f"A {plane} separates {split}, with every row strictly on its own side."
        if claim["mistake_bound"] is not None:
            yield (
                f"Its margin is at least {at_least(claim['margin'])} and no row is longer than "
                f"{at_most(claim['radius'])}, so PLA stops within "
                f"{updates_allowed(claim['mistake_bound'])}."
            )
        return
    witness = places(dataset, claim["witness"]["rows"])
    yield f"No {plane} separates {split}, even on {witness} alone."
    if claim["kind"] == "overlap":
        yield "The classes overlap: the separation is not even quasi-complete."
    elif claim["kind"]:
        rows = counted(claim["split_off"], "row")
        yield f"The separation is quasi-complete: {rows} can be split off, and none put wrong."
    if "blame" in claim:
        blamed, least = claim["blame"]["rows"], len(claim["blame"]["witnesses"])
        removed = f"{counted(len(blamed), 'row')} ({places(dataset, blamed)})"
        yield f"Without {removed}, the rest are separable."
        optimal = ", so that number is optimal" if least == len(blamed) else ""
        yield f"At least {counted(least, 'row')} must go{optimal}."
