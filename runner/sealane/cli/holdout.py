"""`sealane holdout`."""

import dataclasses
import shlex
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from sealane.base.errors import FAILED, PASSED, InputError
from sealane.base.files import display_path, expand_home
from sealane.base.text import plural
from sealane.cli import options
from sealane.cli.options import Names
from sealane.cli.output import say, say_json, warn
from sealane.holdout import demonstration, maintenance
from sealane.holdout.holders import outside_signers, public_keys
from sealane.holdout.keys import Key, key_exposures, load_keys
from sealane.holdout.scan.search import scan as scan_for_cases
from sealane.holdout.seal import seal_cases
from sealane.holdout.status import sealed_states
from sealane.holdout.store import Store, is_demonstration, openable, select_stores
from sealane.model.cases import Case, read_cases
from sealane.model.lane import load_lane
from sealane.model.workspace import Workspace
from sealane.render.terminal import state_lines
from sealane.serve.settings import check_split_config, parse_settings

_selection = options.together(
    options.lanes,
    click.option("--lane", "named", multiple=True, metavar="L", help="Only this lane."),
    click.option("--split", metavar="S", help="Only this split."),
)
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".json")


@click.group()
def holdout() -> None:
    """Keep a test set in the repository and out of sight.

    The key comes from the file named in SEALANE_KEY_FILE, or from SEALANE_KEY.

    \b
    Example:
      sealane holdout keygen --out ~/sealane.key
      export SEALANE_KEY_FILE=~/sealane.key
      sealane holdout seal ~/cases.jsonl --lane refunds --split holdout
      sealane run refunds --sealed
    """


@holdout.command()
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Where to write the new key.")
@click.option(
    "--passphrase", "protect", is_flag=True, help="Protect it, by SEALANE_KEY_PASSPHRASE or a prompt."
)
@click.option("--existing", is_flag=True, help="Write no key. Add the one that SEALANE_KEY_FILE names.")
def keygen(out: Path | None, protect: bool, existing: bool) -> None:
    """Write a key, and add its public half to the workspace's recipients and signers.

    \b
    Example:
      sealane holdout keygen --out ~/sealane.key
    """
    if existing == (out is not None) or (existing and protect):
        raise InputError("give --out FILE for a new key, or --existing alone for one that you have.")
    workspace = Workspace.find()
    out = out and expand_home(out)
    key, warnings = maintenance.create_key(workspace, out, protect=protect)
    if out:
        say(f"Wrote {display_path(out)}. Back it up: what it seals cannot be opened without it.")
    warn(*warnings)
    say(f"recipient: {key.recipient}\nsigner:    {key.signer}")
    say(
        f"Both are listed in {display_path(workspace.holdout)}/. Splits that are already sealed need a `holdout rekey`."
    )


@holdout.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--lane", "lane_name", required=True, metavar="L")
@click.option("--split", required=True, metavar="S", help="The name of the new sealed split.")
@click.option("--looks", type=click.IntRange(1, 10**6), help="The budget, which can never rise. Default: 10.")
@click.option(
    "--release", type=click.Choice(["totals", "verdict"]), help="What a run shows. Default: totals."
)
@click.option("--min-coverage", type=click.FloatRange(0, 1), help="The split's own coverage floor.")
@click.option("--set", "config", multiple=True, metavar="KEY=VALUE", help="The split's config, in TOML.")
@click.option(
    "--drop-duplicates", is_flag=True, help="Leave out repeated inputs, and those that an open split has."
)
def seal(file: Path, lane_name: str, split: str, config: Names, drop_duplicates: bool, **terms: Any) -> None:
    """Check a JSON Lines file of cases, encrypt it, and declare it in the lane. The file is left as it is.

    With - for FILE, the cases come from standard input.

    \b
    Example:
      sealane holdout seal ~/cases.jsonl --lane refunds --split holdout --min-coverage 0.8
    """
    lane = load_lane(Workspace.find(), lane_name)
    terms["config"] = parse_settings(config) or None
    check_split_config(lane, terms["config"] or {})
    file = Path("/dev/stdin") if str(file) == "-" else expand_home(file)
    cases = _cases_to_seal(file, lane_name, split)
    settings = {name: value for name, value in terms.items() if value is not None}
    sealing = seal_cases(lane, split, cases, settings=settings, source=file, drop_duplicates=drop_duplicates)
    say(
        f"Sealed {plural(sealing.cases, 'case')} in {display_path(sealing.path)}, with commitment {sealing.commitment}."
    )
    say(f"It opens for: {', '.join(sealing.recipients)}")
    if file.is_file():
        say(f"{display_path(file)} was left as it is. Keep it away from whoever works on the decider.")
    say(f"Next: `sealane pin {lane.name} --reason TEXT`, then `sealane run {lane.name} --sealed`.")
    warn(*sealing.warnings)


def _cases_to_seal(file: Path, lane: str, split: str) -> list[Case]:
    try:
        return read_cases(file)
    except InputError:
        if file.suffix.lower() not in _TABLES or not file.is_file():
            raise
    command = shlex.join(
        ["sealane", "split", "import", display_path(file), "--lane", lane, "--split", split, "--seal"]
    )
    raise InputError(
        f"{display_path(file)} is not JSON Lines of cases. To convert and seal it, run `{command}`."
    )


@holdout.command()
@_selection
@options.as_json
def status(names: Names, named: Names, split: str | None, as_json: bool) -> int:
    """Show each sealed split's receipt, the looks that are left, and the bound. It needs no key.

    \b
    Example:
      sealane holdout status
    """
    workspace, outside = Workspace.find(), outside_signers()
    stores = select_stores(workspace, names + named, split)
    states = [
        state
        for lane in {store.lane.name: store.lane for store in stores}.values()
        for state in sealed_states(lane, outside, local=True)
        if split in (None, state.split)
    ]
    if as_json:
        say_json({"splits": [{"lane": state.lane} | state.as_json() for state in states]})
    elif not states:
        say("Nothing is sealed. See `sealane holdout seal --help`.")
    else:
        for name, group in groupby(states, lambda state: state.lane):
            say(name, bold=True)
            for state in group:
                say("\n".join(state_lines(state)), indent=2)
    return FAILED if any(state.state == "invalid" for state in states) else PASSED


@holdout.command()
@_selection
@options.as_json
def scan(names: Names, named: Names, split: str | None, as_json: bool) -> int:
    """Find sealed cases and near copies in the working tree, open splits and git history. Exit 1 on any.

    \b
    Example:
      sealane holdout scan refunds
    """
    workspace = Workspace.find()
    stores, keys = _reachable(workspace, names + named, split)
    found = scan_for_cases(workspace, stores, keys)
    warn(*key_exposures(workspace.root), *(f"not scanned in full: {what}" for what in found.skipped))
    if as_json:
        say_json({"passed": not found.findings, **dataclasses.asdict(found)})
        return FAILED if found.findings else PASSED
    for finding in found.findings:
        where = f"git history, {finding.commit}: " if finding.commit else ""
        say(
            f"{where}{finding.place}:{finding.line}: {finding.likeness} of a case of {finding.lane}/{finding.split}"
        )
    if any(map(is_demonstration, stores)):
        say(demonstration.LABEL)
    say(
        f"{plural(len(found.findings), 'leak')} found in {plural(found.files, 'file')} and "
        f"{plural(found.objects, 'git object')}, for {plural(len(stores), 'sealed split')}."
    )
    return FAILED if found.findings else PASSED


@holdout.command()
@_selection
@click.option("--add", multiple=True, metavar="KEY", help="A recipient (age1...) or a signer (ed25519:...).")
@click.option("--remove", multiple=True, metavar="KEY", help="A recipient, with its signer; or a signer.")
def rekey(names: Names, named: Names, split: str | None, add: Names, remove: Names) -> None:
    """Encrypt sealed splits again for the workspace's recipients and signers. Pins and looks are kept.

    \b
    Examples:
      sealane holdout rekey
      sealane holdout rekey --remove age1...
    """
    workspace = Workspace.find()
    added, removed = public_keys(add, "--add"), public_keys(remove, "--remove")
    stores, keys = _reachable(workspace, names + named, split)
    done = maintenance.rekey(workspace, stores, keys, added, removed)
    say(f"Rekeyed {', '.join(map(str, stores))}. The commitments are the same, so the pins hold.")
    for recipient in sorted(done.after.recipients):
        say(f"recipient: {recipient}{'' if recipient in done.before.recipients else ' (new)'}")
    for signer in sorted(done.after.signers):
        say(f"signer:    {signer}")
    warn(*done.warnings)


@holdout.command()
@_selection
def mend(names: Names, named: Names, split: str | None) -> None:
    """Put back the looks that a merge, a revert or an edit dropped from a ledger.

    \b
    Example:
      sealane holdout mend refunds
    """
    stores, keys = _reachable(Workspace.find(), names + named, split)
    for store in stores:
        say(f"The ledger of {store} is whole, with {plural(maintenance.mend(store, keys), 'look')}.")


@holdout.command()
@click.option("--lane", "lane_name", required=True, metavar="L")
@click.option("--split", required=True, metavar="S")
def retire(lane_name: str, split: str) -> None:
    """Turn a sealed split into an open one, and show that it matches its commitment. There is no way back.

    \b
    Example:
      sealane holdout retire --lane refunds --split holdout
    """
    (store,), keys = _reachable(Workspace.find(), (lane_name,), split)
    retired = maintenance.retire(store, keys)
    say(f"Opened {plural(retired.cases, 'case')} in {display_path(retired.path)}.")
    say(f"It matches its commitment, {retired.commitment}. Anyone can check that:")
    say(
        f"""(echo '{{"format":1,"salt":"{retired.salt}"}}'; cat {display_path(retired.path)}) | sha256sum""",
        indent=2,
    )
    say(f"Next: `sealane pin {lane_name} --reason TEXT`, which puts these cases in the report.")


def _reachable(workspace: Workspace, names: Names, split: str | None) -> tuple[list[Store], list[Key]]:
    stores = select_stores(workspace, names, split)
    if not stores:
        raise InputError("nothing is sealed here. See `sealane holdout seal --help`.")
    keys = load_keys()
    return openable(stores, keys), keys
