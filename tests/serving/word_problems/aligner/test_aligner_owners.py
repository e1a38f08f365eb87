"""A bill belongs to the seller who states the rate or to a buyer, since any other owner may be another seller."""

import pytest

from support.aligner import answer_to

FEE = "A plumber charges $45 plus $30 per hour. {} was $195. How many hours did the plumber work?"
TALLY = (
    "A theater sells adult tickets for $5 each and child tickets for $8 each. 10 tickets were sold. "
    "{} was $62. How many adult tickets were sold?"
)
PURCHASES = "Ada bought 2 pies and 3 cakes for $34. {} was $28 for 4 pies and 1 cake. Find the cost of a pie."
OWNED = ["The {0}'s {1}", "The {1} of the {0}", "The {1} from the {0}", "The {1} for the {0}"]


@pytest.mark.parametrize("text", [FEE, TALLY, PURCHASES])
@pytest.mark.parametrize("wording", OWNED)
@pytest.mark.parametrize("owner", ["electrician", "tutor", "garage", "glazier"])
@pytest.mark.parametrize("bill", ["bill", "charge", "total", "invoice", "cost", "total bill"])
def test_another_owners_bill_is_declined(text, wording, owner, bill):
    assert answer_to(text.format(wording.format(owner, bill))) == ["none"]


@pytest.mark.parametrize("bill", ["The electrician's job", "The Electrician's bill", "Electrician's bill"])
def test_a_job_or_a_capital_does_not_hide_another_trade(bill):
    assert answer_to(FEE.format(bill)) == ["none"]


@pytest.mark.parametrize(
    "bill", ["The bill", "The customer's bill", "The client's total", "Dan's bill", "Mr. Baker's bill"]
)
def test_a_buyers_bill_is_read(bill):
    assert answer_to(FEE.format(bill)) == ["5"]


@pytest.mark.parametrize("bill", ["The bill", "The customer's bill", "Ada's bill"])
def test_a_buyers_purchase_is_read(bill):
    assert answer_to(PURCHASES.format(bill)) == ["5"]


@pytest.mark.parametrize("bill", ["The total", "The theater's total", "The total for the show"])
def test_the_sellers_total_is_read(bill):
    assert answer_to(TALLY.format(bill)) == ["6"]


@pytest.mark.parametrize(("owner", "answer"), [("customer", "45"), ("electrician", "none")])
def test_an_unknown_tariff_explains_only_a_buyers_bill(owner, answer):
    text = (
        f"A plumber charges a flat fee plus an hourly rate. The {owner}'s job was charged $195 for 5 hours. "
        "Bo paid $105 for 2 hours. Find the flat fee."
    )
    assert answer_to(text) == [answer]


@pytest.mark.parametrize("word", ["Nowhere", "Anybody", "Noone", "No-one", "Whoever", "Thereby", "Theirs"])
def test_a_pronoun_or_pro_adverb_is_never_a_name(word):
    text = (
        "{} sold 100 tickets for $620. Adult tickets cost $8 and child tickets cost $5. "
        "How many adult tickets were sold?"
    )
    assert answer_to(text.format("Zorvan")) == ["40"]
    assert answer_to(text.format(word)) == ["none"]
