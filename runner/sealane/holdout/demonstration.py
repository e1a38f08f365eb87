"""The demonstration key, whose passphrase is published.

Its public halves are fixed here and not in a workspace, so that no edit to a checkout can unmark it.
"""

RECIPIENT = "age1l0zlutcpn0k3f6c5swmru6ktjwx50tpjgvezq9eum0ul0grthvcqlh83jy"
SIGNER = "ed25519:2fbd24c98d1dba0e30b2ab0e1e7f8a1b868de3c7c751866d2b48fdd88bf8a6e1"
LANE, SPLIT = "verified_serving", "demonstration"
LABEL = "DEMONSTRATION: its key is published, so it keeps nothing secret and its receipts prove nothing."
REFUSAL = f"the demonstration key is published, so it serves split {SPLIT} of lane {LANE} and nothing else."


def is_its_split(lane: str, split: str) -> bool:
    return (lane, split) == (LANE, SPLIT)
