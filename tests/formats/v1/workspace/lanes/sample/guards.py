def names_the_currency(case, reply):
    return "no currency" if "answer" in reply and "EUR" not in reply["served"] else None


def has_a_trap(split, cases):
    if not any(case.get("decline") for case in cases):
        yield "no case must be declined"
