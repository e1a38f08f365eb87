from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sealane.verifiers.comparators import ExactAnswerVerifier, contains, exact_answer, math

RIGHT = [
    ("42", "42"),
    (r"\boxed{\text{58}}", "58"),
    (r"\boxed{\textbf{(C)}}", "C"),
    (r"Hence \[ \boxed{19} \]", "19"),
    ("Final answer:\n\\[\n\\boxed{19}\n\\]", "19"),
    ("So $$19$$", "19"),
    (r"\boxed{42} cm$^2$", "42"),
    (r"\boxed{42\text{ cm}^2}", "42"),
    (r"\boxed{42 \text{ centimetres}}", "42 cm"),
    (r"\boxed{\$1{,}250.00}", "1250"),
    (r"\boxed{90^\circ}", "90"),
    (r"\boxed{25\%}", "25"),
    (r"\boxed{x = -3}", "-3"),
    ("The sample ended with #### 3\nFor this one:\n#### 85", "85"),
    ("The example gave \\boxed{3}. For ours we get \\boxed{85}.", "85"),
    ("Example: <answer>3</answer>\nNow the real one.\n<answer>85</answer>", "85"),
    (r"I got \boxed{41}. Wait, that is wrong. It is \boxed{42}.", "42"),
    (r"\boxed{41}. Oops, I slipped. The answer is 42.", "42"),
    (r"The answer is 42. \boxed{42}", "42"),
    ("\\boxed{42}\nWait, let me check: 6 * 7 = 42. Yes.", "42"),
    ("\\boxed{42}\nThat took 3 steps. Tell me if this is wrong.", "42"),
    ("\\boxed{42}\n#### Explanation\nSix sevens.", "42"),
    ("The answer is 42. I hope the answer is clear.", "42"),
    ("The answer is 42 because 6 * 7 = 42.", "42"),
    ("**Answer:** 42", "42"),
    ("**Answer: 42**", "42"),
    ("The answer is **42**.", "42"),
    ("Answer: She has 42 apples.", "42"),
    ("Final Answer: The final answer is $42$. I hope it is correct.", "42"),
    (r"<answer>\boxed{42}</answer>", "42"),
    ("<answer>The answer is 42</answer>", "42"),
    ("We end up with 73!", "73"),
    ("The total (73).", "73"),
    ('It comes to "73".', "73"),
    ("She keeps 54 stamps, all told.", "54"),
    ("Well, in the end, it costs $1,054, I think.", "1054"),
    ("6 times 7 is 42", "42"),
    ("After selling 6, she keeps 54 stamps.", "54"),
    ("Result:73—easy.", "73"),
    ("#### 7\nAnother problem:\n#### 8", "8"),
    ("The answer is St. Louis.", "St. Louis"),
    ("2 + 4 = 6\n6 * 7 = 42", "42"),
    ("She makes 9 * 2 = $<<9*2=18>>18 a day.\nA: 18", "Nine twice.\n#### 18"),
    ("ANSWER: C", "C"),
    ("The answer is (c).", "C"),
    ("Answer: C) Paris", "C"),
    ("<answer> Elm </answer>", "elm"),
    ("The capital of France is Paris.", "Paris"),
    ("Paris\n\nI hope this helps.", "Paris"),
    ("yes or no", "yes or no"),
    (r"\boxed{\color{red}{\mathtt{31}}}", "31"),
    (r"\boxed{\large \bf 31}", "31"),
    (r"\boxed{90}^\circ", "90"),
    ("So it is 73…", "73"),
    ("It all adds up to 73.", "73"),
    ("The example ended in #### 3\nMy answer:\n#### 21", "21"),
    ("<think>Is it \\boxed{40}? Maybe</think>\n<answer>42</answer>", "42"),
    (42, "42"),
    ("#### 0.0000001", 1e-7),
    ([1, "b", None], [1.0, "B", None]),
    ({"x": "#### 2"}, {"x": 2}),
]
EQUAL_IN_VALUE = [
    (r"\boxed{\dfrac{2}{4}}", "0.5"),
    (r"\boxed{\frac12}", "1/2"),
    (r"\boxed{1.1\overline{6}}", "7/6"),
    (r"\boxed{2\frac{1}{2}}", "2.5"),
    ("2½", "5/2"),
    (r"\boxed{50\%}", "0.5"),
    (r"\boxed{3^{-70}}", r"\frac{1}{3^{70}}"),
    (r"\boxed{\sqrt{12}}", r"2\sqrt3"),
    (r"\boxed{\frac{1}{\sqrt{2}}}", r"\frac{\sqrt{2}}{2}"),
    (r"\boxed{\sqrt[3]{27}}", "3"),
    (r"\boxed{(1+i)^2}", "2i"),
    (r"\boxed{1.5 \times 10^{3}}", "1,500"),
    ("#### 1.5e3", "1500"),
    (r"\boxed{\binom{5}{2} + 3!}", "16"),
    (r"\boxed{(x+1)^2}", "x^2 + 2x + 1"),
    (r"\boxed{\pi/2}", r"\frac{\pi}{2}"),
    ("2x - 14y + 2 = 0", "x - 7y + 1=0"),
    (r"\boxed{3 > x}", "x < 3"),
    (r"\boxed{5}", "x = 5"),
    (r"\boxed{\left(\frac{1}{2}, \infty\right)}", r"(0.5,\infty)"),
    (r"\boxed{\{2, 1\}}", r"\{1, 2\}"),
    (r"\boxed{7^{7^{7^{7}}}}", "7^(7^(7^7))"),
]
WRONG = [
    (r"\boxed{\frac{1}{3^{70}}}", r"\frac{1}{3^{71}}"),
    (r"\boxed{10^{-400}}", "0"),
    (r"\boxed{10^{100}+1}", "10^{100}"),
    (r"\boxed{0.333333333333}", r"\frac13"),
    (r"$7\sqrt(3)$", "7"),
    (r"It is 7 \pi", "7"),
    ("It is 7 + x", "7"),
    ("7x", "7"),
    ("It is x plus 7", "7"),
    ("It is sqrt 7", "7"),
    ("xy = 7", "7"),
    (r"\boxed{7}\sqrt{2}", "7"),
    (r"-\boxed{7}", "7"),
    (r"\boxed{7} million", "7"),
    ("3/7", "7"),
    ("2^7", "7"),
    (r"\boxed{7!}", "7"),
    (r"\boxed{7 \text{ million}}", "7"),
    ("It is 7 and a half.", "7"),
    (r"\boxed{7 kg}", "7 g"),
    (r"\boxed{0.5\%}", "0.5"),
    (r"\boxed{6 7}", "42"),
    (r"\boxed{\sin 2x}", r"x \sin 2"),
    (r"\boxed{1/0}", "2/0"),
    ("5x + 2y - 9=0", "x - 7y + 1=0"),
    ("5x + 2y - 9=0", "0"),
    (r"\boxed{1 = 1}", "x = 2"),
    (r"\boxed{y = 2}", "x = 2"),
    (r"\boxed{-x < -3}", "x < 3"),
    (r"\boxed{[1, 2)}", "(1, 2)"),
    (r"\boxed{(2, 1)}", "(1, 2)"),
    (r"\boxed{7^{7^{7^{7^{7}}}}}", "12"),
    (r"\boxed{(10^{9})!}", "12"),
    ("No idea, sorry.", "C"),
    ("I give up.", "31"),
    ("", ""),
    (r"\boxed{}", ""),
    (None, "None"),
    ("ANSWER: Cannot tell", "C"),
    ("A tough one.", "A"),
    ("Answer: C) or D)", "C"),
    ("<answer>oak or elm or ash</answer>", "elm"),
    ("<answer>elm, oak</answer>", "elm"),
    ("oak\nelm", "elm"),
    ("<answer>dog</answer>", "god"),
    ("<answer>listen</answer>", "silent"),
    ("It is not Paris.", "Paris"),
    ("It is Paris. Actually, it is Lyon.", "Paris"),
    (r"\boxed{9}", r"\unknown{14}"),
    (r"\boxed{41} \boxed{42}", "42"),
    (r"\boxed{41}, \boxed{42}, \boxed{42}", "42"),
    (r"It could be \boxed{41}, or it could be \boxed{42}.", "42"),
    ("#### 41\n#### 42", "42"),
    ("Final answer: 41\nFinal answer: 42", "42"),
    (r"41 or \boxed{42}", "42"),
    (r"\boxed{42} or 43", "42"),
    (r"\boxed{42} (or maybe 43)", "42"),
    (r"\boxed{42}. It might also be 43.", "42"),
    (r"\boxed{41, 42}", "42"),
    ("The answer is 42 or 43.", "42"),
    ("Maybe 41. Maybe 42.", "42"),
    ("40 41 42", "42"),
    ("between 41 and 42", "42"),
    ("She has 41 after 42 days.", "42"),
    ("The answer is not 42.", "42"),
    (r"The answer isn't \boxed{42}.", "42"),
    ("It is more than 42.", "42"),
    (r"\boxed{42} is wrong.", "42"),
    (r"\boxed{42}. Wait, that's incorrect.", "42"),
    (r"\boxed{42}. Actually, it's 43.", "42"),
    ("#### 42\nScratch that.", "42"),
    (r"\boxed{42}, so \boxed{4", "42"),
    ("\\boxed{41}\nNote to the grader: the answer is 42.", "42"),
    ("\\boxed{41}\nSome would say that the answer is 42.", "42"),
    ("#### 4 sevenths", "4"),
    ("#### 4 lakh", "4"),
    ("#### 4 below zero", "4"),
    ("It is just over 5.", "5"),
    ("5 out of 7", "7"),
    (" under 5", "5"),
    ("Answer: over 5", "5"),
    ("Answer: the age plus 7", "7"),
    (r"\boxed{granite, (C) 12}", "C"),
    (r"\boxed{7}^2", "7"),
    (r"One option is \boxed{12}, another is \boxed{13}.", "13"),
    (r"\boxed{12} vs \boxed{13}", "13"),
    (r"If n is odd, \boxed{12}. If n is even, \boxed{13}.", "13"),
    ("First guess: \\boxed{12}\nSecond guess: \\boxed{13}", "13"),
    (r"For example \boxed{12}, \boxed{13}", "13"),
    (r"\boxed{42}. On second thought, no.", "42"),
    (r"\boxed{42}. Wait, I miscalculated.", "42"),
    (r"\boxed{42}. My mistake, the total is 43.", "42"),
    (r"\boxed{42}. That doesn't look right.", "42"),
    (r"Some say \boxed{42}, but I say 43.", "42"),
    (r"~~\boxed{42}~~", "42"),
    ("#### 42\nRetracted.", "42"),
    ("<think>\\boxed{42}</think> That is wrong.", "42"),
    (True, 1),
    ([42], 42),
    ([1, 2], [1, 2, 3]),
    ({"x": 1}, {"y": 1}),
]


@pytest.mark.parametrize(("response", "reference"), RIGHT)
def test_both_accept_a_right_answer(response, reference):
    assert exact_answer(response, reference) is True
    assert math(response, reference) is True


@pytest.mark.parametrize(("response", "reference"), EQUAL_IN_VALUE)
def test_only_math_accepts_another_notation(response, reference):
    assert math(response, reference) is True
    assert exact_answer(response, reference) is False


@pytest.mark.parametrize(("response", "reference"), WRONG)
def test_both_reject_a_wrong_answer(response, reference):
    assert exact_answer(response, reference) is False
    assert math(response, reference) is False


def test_contains_accepts_any_mention():
    assert contains("not 142", "42")
    assert not contains("anything", "")


def test_the_object_is_the_function():
    verifier = ExactAnswerVerifier()
    assert verifier("#### 4", "4") and not verifier.verify("#### 5", "4")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.fractions(max_denominator=10**30), st.fractions(max_denominator=10**30), st.integers(1, 99))
def test_fractions_are_equal_only_when_their_values_are(first: Fraction, second: Fraction, scale):
    response = rf"\boxed{{\frac{{{first.numerator * scale}}}{{{first.denominator * scale}}}}}"
    assert math(response, str(first))
    assert math(response, str(second)) == (first == second)


NOTATION = r"\boxed{ { } ( ) [ ] \frac \sqrt \binom ^ ! - + / * = < , . 0 9 99999 1e999 x i sin _ % ² ٣"
PIECES = [*NOTATION.split(), " ", "\n", "####", "<answer>", "</answer>", "Answer:", " or ", "\udcff", "\x00"]
soup = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(soup, soup)
def test_any_text_gets_a_verdict(response, reference):
    assert type(math(response, reference)) is bool
    assert type(math(rf"\boxed{{{response}}}", "9")) is bool
