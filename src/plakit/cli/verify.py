"""`pla verify`: check a certificate, without repeating or trusting the search."""

from typing import Any

import click

from plakit.cli import terminal
from plakit.cli.data_options import format_options
from plakit.cli.help_sections import SectionedCommand
from plakit.cli.outputs import json_option


@click.command("verify", cls=SectionedCommand)
@click.argument("certificate_path", metavar="CERTIFICATE")
@click.argument("path", metavar="DATA")
@json_option
@format_options
def command(certificate_path: str, path: str, as_json: bool, data: dict[str, Any]) -> None:
    """Check a saved proof against its data.

    CERTIFICATE is a file from `pla check --certificate`. DATA is read with the options that the
    certificate records. The exit status is 0 if every proof in it is correct, and 1 if not. If the
    proof of a lower bound was too large to save, the command says that it was not checked.

    \b
    Example:
      pla verify proof.json data.csv
    """
    from plakit.workflows.verifying import verify

    found = verify(certificate_path, path, **data)
    if as_json:
        fields = {"verified": bool(found), "proved": found.proved, "reason": found.reason}
        terminal.say_json(fields | {"unchecked": found.unchecked}, found.dataset)
    else:
        terminal.say(str(found))
    click.get_current_context().exit(0 if found else terminal.NEGATIVE)
