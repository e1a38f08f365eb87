"""`sealane holdout`."""

import dataclasses
import os
import shlex
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from sealane.boundary.settings import check_split_config, parse_settings
from sealane.cli import options
from sealane.cli.terminal import say, say_json
from sealane.data.cases import Case, read_cases
from sealane.data.lane import load_lane
from sealane.data.workspace import Workspace
from sealane.errors import FAILED, PASSED, InputError
from sealane.files import expand_home, shown
from sealane.holdout import demonstration, upkeep
from sealane.holdout.attest import sealed_states
from sealane.holdout.display import state_lines
from sealane.holdout.holders import Holders, edit_holders, outside_signers, public_keys, read_holders
from sealane.holdout.keys import Key, check_key_place, key_exposures, load_keys, new_passphrase
from sealane.holdout.scan import scan as scan_for_cases
from sealane.holdout.seal import seal_cases
from sealane.holdout.store import Store, is_demonstration, within_reach
from sealane.text import nearest, plural

_lane = click.option("--lane", "lane_name", metavar="L", help="Only this lane.")
_split = click.option("--split", metavar="S", help="Only this split.")
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".json")


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"warning: {warning}", err=True)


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
    read_holders(workspace)  # A broken list is reported before there is a key to lose track of.
    if out is None:
        key = load_keys()[0]
        if key.is_demonstration:
            raise InputError(demonstration.REFUSAL)
        _warn(key_exposures(workspace.root))
    else:
        out, key = expand_home(out), Key.generate()
        check_key_place(out, workspace.root)
        key.save(out, new_passphrase() if protect else None)
        say(f"Wrote {shown(out)}. Back it up: what it seals cannot be opened without it.")
        if not protect and os.environ.get("SEALANE_KEY_PASSPHRASE"):
            _warn(
                [
                    "SEALANE_KEY_PASSPHRASE is set, but only --passphrase protects a new key. This one has none."
                ]
            )
    edit_holders(workspace, add=[key.recipient, key.signer])
    say(f"recipient: {key.recipient}\nsigner:    {key.signer}")
    say(
        f"Both are listed in {shown(workspace.holdout)}/. Splits that are already sealed need a `holdout rekey`."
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
def seal(file: Path, lane_name: str, split: str, config: tuple[str, ...], **terms: Any) -> None:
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
    sealing = seal_cases(lane, split, cases, settings=settings, source=file)
    say(
        f"Sealed {plural(len(cases), 'case')} in {shown(sealing.path)}, with commitment {sealing.commitment}."
    )
    say(f"It opens for: {', '.join(sealing.recipients)}")
    if file.is_file():
        say(f"{shown(file)} was left as it is. Keep it away from whoever works on the decider.")
    say(f"Next: `sealane pin {lane.name} --reason TEXT`, then `sealane run {lane.name} --sealed`.")
    _warn(sealing.warnings)


def _cases_to_seal(file: Path, lane: str, split: str) -> list[Case]:
    try:
        return read_cases(file)
    except InputError:
        if file.suffix.lower() not in _TABLES or not file.is_file():
            raise
    command = shlex.join(
        ["sealane", "split", "import", shown(file), "--lane", lane, "--split", split, "--seal"]
    )
    raise InputError(f"{shown(file)} is not JSON Lines of cases. To convert and seal it, run `{command}`.")


@holdout.command()
@options.lanes
@_lane
@_split
@options.as_json
def status(names: tuple[str, ...], lane_name: str | None, split: str | None, as_json: bool) -> int:
    """Show each sealed split's receipt, the looks that are left, and the bound. It needs no key.

    \b
    Example:
      sealane holdout status
    """
    workspace, outside = Workspace.find(), outside_signers()
    stores = _stores(workspace, names, lane_name, split, may_be_none=True)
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
@options.lanes
@_lane
@_split
@options.as_json
def scan(names: tuple[str, ...], lane_name: str | None, split: str | None, as_json: bool) -> int:
    """Find sealed cases and near copies in the working tree, open splits and git history. Exit 1 on any.

    \b
    Example:
      sealane holdout scan refunds
    """
    workspace = Workspace.find()
    stores, keys = _reachable(workspace, names, lane_name, split)
    found = scan_for_cases(workspace, stores, keys)
    _warn([*key_exposures(workspace.root), *(f"not scanned in full: {what}" for what in found.skipped)])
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
@options.lanes
@_lane
@_split
@click.option("--add", multiple=True, metavar="KEY", help="A recipient (age1...) or a signer (ed25519:...).")
@click.option("--remove", multiple=True, metavar="KEY", help="A recipient, with its signer; or a signer.")
def rekey(
    names: tuple[str, ...],
    lane_name: str | None,
    split: str | None,
    add: tuple[str, ...],
    remove: tuple[str, ...],
) -> None:
    """Encrypt sealed splits again for the workspace's recipients and signers. Pins and looks are kept.

    \b
    Examples:
      sealane holdout rekey
      sealane holdout rekey --remove age1...
    """
    workspace = Workspace.find()
    added, removed = public_keys(add, "--add"), public_keys(remove, "--remove")
    stores, keys = _reachable(workspace, names, lane_name, split)
    seals = [store.unchecked_seal() for store in stores]
    before = Holders(
        frozenset(key for seal in seals for key in seal.recipients),
        frozenset(key for seal in seals for key in seal.signers),
    )
    holders, key = upkeep.rekey(workspace, stores, keys, added, removed)
    say(f"Rekeyed {', '.join(map(str, stores))}. The commitments are the same, so the pins hold.")
    for recipient in sorted(holders.recipients):
        say(f"recipient: {recipient}{'' if recipient in before.recipients else ' (new)'}")
    for signer in sorted(holders.signers):
        say(f"signer:    {signer}")
    _warn(_rekey_warnings(before, holders, key, removed))


def _rekey_warnings(before: Holders, after: Holders, key: Key, removed: list[str]) -> Iterator[str]:
    gone = sorted(before.recipients - after.recipients)
    for recipient in gone:
        yield f"{recipient} is removed, but can still open the earlier file in git history."
    if key.signer in removed or key.recipient not in after.recipients:
        yield f"this key signed, so it stays a signer. Another can --remove {key.signer}"
    elif gone and before.signers <= after.signers:
        yield "no signer was removed. If that holder has one, it is still trusted until you --remove it."
    if after.recipients - before.recipients and after.signers <= before.signers:
        yield (
            "no signer was added, so a new recipient can decrypt but cannot take a look. "
            "`sealane holdout keygen --existing` adds the signer of their key; then rekey again."
        )


@holdout.command()
@options.lanes
@_lane
@_split
def mend(names: tuple[str, ...], lane_name: str | None, split: str | None) -> None:
    """Put back the looks that a merge, a revert or an edit dropped from a ledger.

    \b
    Example:
      sealane holdout mend refunds
    """
    stores, keys = _reachable(Workspace.find(), names, lane_name, split)
    for store in stores:
        say(f"The ledger of {store} is whole, with {plural(upkeep.mend(store, keys), 'look')}.")


@holdout.command()
@click.option("--lane", "lane_name", required=True, metavar="L")
@click.option("--split", required=True, metavar="S")
def retire(lane_name: str, split: str) -> None:
    """Turn a sealed split into an open one, and show that it matches its commitment. There is no way back.

    \b
    Example:
      sealane holdout retire --lane refunds --split holdout
    """
    (store,), keys = _reachable(Workspace.find(), (), lane_name, split)
    retired = upkeep.retire(store, keys)
    say(f"Opened {plural(retired.cases, 'case')} in {shown(retired.path)}.")
    say(f"It matches its commitment, {retired.commitment}. Anyone can check that:")
    say(
        f"""(echo '{{"format":1,"salt":"{retired.salt}"}}'; cat {shown(retired.path)}) | sha256sum""",
        indent=2,
    )
    say(f"Next: `sealane pin {lane_name} --reason TEXT`, which puts these cases in the report.")


def _stores(
    workspace: Workspace,
    names: tuple[str, ...],
    lane_name: str | None,
    split: str | None,
    may_be_none: bool = False,
) -> list[Store]:
    outside = outside_signers()
    lanes = [load_lane(workspace, name) for name in workspace.select([*names, *filter(None, [lane_name])])]
    stores = [Store(lane, name, outside) for lane in lanes for name in lane.sealed_splits]
    chosen = [store for store in stores if split in (None, store.split)]
    if split and not chosen:
        raise InputError(f"there is no sealed split {split!r}. {nearest(split, (s.split for s in stores))}")
    if not chosen and not may_be_none:
        raise InputError("nothing is sealed here. See `sealane holdout seal --help`.")
    return chosen


def _reachable(
    workspace: Workspace, names: tuple[str, ...], lane_name: str | None, split: str | None
) -> tuple[list[Store], list[Key]]:
    stores, keys = _stores(workspace, names, lane_name, split), load_keys()
    return within_reach(stores, keys), keys
