"""`sealane panel`: the real strength of a panel of verifiers."""

import json
from pathlib import Path
from typing import Any

import click

from sealane.base.errors import FAILED, InputError
from sealane.base.files import display_path
from sealane.base.signing import SigningKey, read_trust, save_and_trust
from sealane.cli import options
from sealane.cli.options import Names
from sealane.cli.output import say
from sealane.panel import Attestation, Directive, VerificationDelegationGuard, measuring
from sealane.panel.files import embed, read_panel, read_verdicts, within
from sealane.panel.manifest import describe_manifest, describe_measurement
from sealane.panel.model import check_label

_FILE = click.Path(dir_okay=False, path_type=Path)
_into_option = click.option("--into", type=_FILE, help="Write the signed result into this panel file.")


@click.group()
def panel() -> None:
    """Weigh a panel of verifiers, of which any that share a source count as one.

    \b
    Example:
      sealane panel check panel.json --trust trusted.txt
    """


@panel.command()
@click.argument("file", type=_FILE)
@click.option("--trust", type=_FILE, multiple=True, help="A file of trusted public keys. May be repeated.")
@options.as_json
def check(file: Path, trust: tuple[Path, ...], as_json: bool) -> None:
    """Weigh the panel in FILE against its policy: exit 0 to proceed, 1 to halt.

    \b
    Example:
      sealane panel check panel.json --trust trusted.txt
    \b
    The smallest FILE:
      {"claim_id": "release-7",
       "policy": {"min_effective_verifiers": 1, "min_primary_verifiers": 1},
       "verifiers": [{"verifier_id": "solver", "evidence_class": "PRIMARY",
                      "confidence": 1, "confirms": true}]}
    """
    guard = VerificationDelegationGuard(key for path in trust for key in read_trust(path))
    manifest = guard.evaluate_verification(*read_panel(file))
    click.echo(_as_json(manifest.to_dict()) if as_json else describe_manifest(manifest))
    if manifest.directive is Directive.HALT:
        raise click.exceptions.Exit(FAILED)


@panel.command()
@click.option("--out", type=_FILE, required=True, help="Where to write the private key. Never overwritten.")
@click.option("--trust", type=_FILE, help="Add the public key to this trust file, making it if need be.")
def keygen(out: Path, trust: Path | None) -> None:
    """Make a signing key, and print its public key as a line for a trust file.

    \b
    Example:
      sealane panel keygen --out ~/keys/panel.key --trust trusted.txt
    """
    key = SigningKey.generate()
    if trust is None:
        key.save(out)
    else:
        save_and_trust(key, out, trust)
    click.echo(f"Wrote the private key to {display_path(out)}. Keep it out of version control.", err=True)
    click.echo(key.public_key)


@panel.command()
@click.argument("verifier_id")
@click.option(
    "--key", type=_FILE, required=True, help="A key from `sealane panel keygen` or `holdout keygen`."
)
@click.option(
    "--data-source", "data", multiple=True, required=True, help="Data that it reads or learned from."
)
@click.option("--method", "methods", multiple=True, required=True, help="How it decides.")
@click.option("--infrastructure", multiple=True, required=True, help="What it runs on.")
@_into_option
def attest(
    verifier_id: str,
    key: Path,
    data: Names,
    methods: Names,
    infrastructure: Names,
    into: Path | None,
) -> None:
    """Sign what a verifier rests on, and print the JSON for its `attestation`.

    Repeat an option for each further name.

    \b
    Example:
      sealane panel attest solver --key ~/keys/panel.key --into panel.json \\
        --data-source ledger --method smt --infrastructure ci-runner
    """
    names = (*data, *methods, *infrastructure)
    # Signed as one name, "a,b" would pass for independent of both a and b.
    if any("," in name for name in names):
        raise InputError(
            "a name must not hold a comma. Repeat the option for each name: --method a --method b"
        )
    attestation = Attestation(check_label(verifier_id, "VERIFIER_ID"), data, methods, infrastructure)
    signed = attestation.signed(SigningKey.load(key))
    if into:
        embed(into, signed)
    click.echo(_as_json(signed.to_dict()))


@panel.command()
@click.argument("file", type=_FILE)
@click.option("--label", default="label", show_default=True, help="The column that says if an item is true.")
@click.option(
    "--verifier", "verifiers", multiple=True, help="A column to measure. Default: all but label and id."
)
@options.encoding
@click.option("--key", type=_FILE, help="Sign the result, so that it can be a panel's `correlation`.")
@_into_option
@options.as_json
def measure(
    file: Path,
    label: str,
    verifiers: Names,
    encoding: str | None,
    key: Path | None,
    into: Path | None,
    as_json: bool,
) -> None:
    """Measure verifiers' error correlations and effective count on labelled items.

    \b
    Example:
      sealane panel measure verdicts.csv --key ~/keys/panel.key --into panel.json
    \b
    FILE is CSV with a header such as `id,label,solver,judge`, or JSON Lines:
      {"id": "q1", "label": true, "verdicts": {"solver": true, "judge": false}}
    """
    if into and not key:
        raise InputError("--into needs --key, because a panel refuses a matrix that is not signed")
    labels, verdicts, notes = read_verdicts(file, label, verifiers, encoding)
    for note in notes:
        say(note, err=True)
    with within(display_path(file)):
        measurement = measuring.measure(labels, verdicts)
    if key:
        measurement = measurement.signed(SigningKey.load(key))
    if into:
        embed(into, measurement)
    click.echo(_as_json(measurement.to_dict()) if as_json else describe_measurement(measurement))


def _as_json(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=2)
