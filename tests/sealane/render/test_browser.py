"""The pages in real Chromium. Every test also fails on a console error or a request."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from sealane.render.output import write_files
from support.pages import HOSTILE, hostile_lane, pin, rendered, run
from support.project import Project

DECIDER = """
def decide(x):
    if x == {crash}:
        raise KeyError("no such shelf")
    reply = {{"served": f"That makes {{x * 2}} {noun}.", "trace": {{"steps": [x, 2**70 + 1]}}, "confidence": x / 250}}
    return reply | {{"answer": x * 2 + (x == {slip})}}
"""


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("SEALANE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI_REQUIRE_BROWSER") else pytest.skip
        stop("Chromium is not on the PATH. Install it, or set SEALANE_CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def site(project):
    write_files(project.root / "site", rendered(project, "html"))
    return (project.root / "site").as_uri()


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    """250 cases: c0 to c4 fall below the threshold, c200 is wrong and c201 is an error."""
    project = Project(tmp_path_factory.mktemp("failing"))
    cases = [{"id": f"c{n}", "input": n, "tags": ["odd" if n % 2 else "even"]} for n in range(250)]
    contract = "min_coverage = 0.9\nmin_confidence = 0.02"
    pin(project.lane(DECIDER.format(crash=-1, slip=-1, noun="boxes"), cases=cases, contract=contract))
    project.write("app.py", DECIDER.format(crash=201, slip=200, noun="crates"))
    run(project)
    return site(project)


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    return site(hostile_lane(Project(tmp_path_factory.mktemp("hostile"))))


@pytest.fixture
def visit(browser):
    problems = []

    def open_page(url, **options):
        page = pages.enter_context(browser.new_page(**options))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
        page.goto(url)
        return page

    with contextlib.ExitStack() as pages:
        yield open_page
    assert problems == []


def listed(page):
    return page.locator(".opener").all_text_contents()


def test_search_and_filters_combine(visit, failing):
    page = visit(f"{failing}/demo.html")
    assert listed(page)[:2] == ["c200", "c201"]
    page.fill("#search", "SHELF no")
    assert listed(page) == ["c201"]
    page.select_option("#filter-tags", label="even (125)")
    assert page.inner_text("#shown") == "No case matches, out of 250"
    page.fill("#search", "")
    page.select_option("#filter-reason", label="low_confidence (5)")
    assert listed(page) == ["c0", "c2", "c4"]
    page.click("#clear")
    page.select_option("#filter-outcome", label="wrong (1)")
    assert listed(page) == ["c200"]


def test_sorting_is_by_value_and_pages_reach_every_case(visit, failing):
    page = visit(f"{failing}/demo.html")
    page.click("th.column-id button")
    seen = listed(page)
    while page.is_enabled("#next"):
        page.click("#next")
        seen += listed(page)
    assert seen == [f"c{n}" for n in range(250)]
    page.click("th.column-gold button")
    page.click("th.column-gold button")
    assert listed(page)[:2] == ["c249", "c248"]
    assert page.get_attribute("th.column-gold", "aria-sort") == "descending"


def test_a_link_opens_a_case_on_any_page_and_through_any_filter(visit, failing):
    page = visit(f"{failing}/demo.html#case=dev/c99")
    expect(page.locator(".detail")).to_be_in_viewport()
    detail = page.inner_text(".detail")
    assert "That makes 198 crates." in detail and str(2**70 + 1) in detail
    page.fill("#search", "nothing has this")
    page.click("#broke >> text=dev/c201")
    expect(page.locator(".detail", has_text="no such shelf")).to_be_in_viewport()


def test_the_table_works_by_keyboard(visit, failing):
    page = visit(f"{failing}/demo.html")
    page.keyboard.type("/dev/c137")
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator(".opener:focus").count():
            break
    page.keyboard.press("Enter")
    assert "274 crates" in page.inner_text(".detail")
    page.keyboard.press("Space")
    assert page.locator(".detail").count() == 0


def test_the_verdict_and_failures_come_first_with_javascript_off(visit, failing):
    page = visit(f"{failing}/index.html", java_script_enabled=False)
    page.click("h2 >> text=demo")
    assert "Failed" in page.inner_text("#verdict")
    expect(page.locator("#broke >> text=no such shelf")).to_be_in_viewport()
    assert "c200" in page.inner_text("#broke")
    assert page.locator("#changes del").first.is_visible()
    assert "boxes" in page.locator("#changes del").all_text_contents()
    assert page.text_content("#risk .adopted text") == "min_confidence 0.02"
    assert page.is_visible("#no-script") and not page.is_visible("#search")


def test_hostile_text_stays_text_and_every_link_finds_its_case(visit, hostile):
    page = visit(f"{hostile}/demo.html")
    for number, link in enumerate(page.locator("#broke a").all(), 1):
        link.click()
        expect(page.locator(".detail")).to_have_count(number)
    assert page.locator(".detail").count() == len(HOSTILE)
    assert HOSTILE[0] in listed(page) and HOSTILE[2] in page.text_content(".prose")
    assert page.evaluate("window.hacked") is None
    assert (page.locator("img, .prose a").count(), page.locator("script").count()) == (0, 3)


def test_the_policy_stops_a_script_that_got_into_the_page(browser, hostile):
    with browser.new_page() as page:
        page.goto(f"{hostile}/demo.html")
        page.evaluate(
            "document.body.append(Object.assign(document.createElement('script'), {text: 'hacked = 1'}))"
        )
        assert page.evaluate("window.hacked") is None


def test_pages_fit_a_phone_and_print_on_white_from_dark_mode(visit, failing, hostile):
    background = "getComputedStyle(document.querySelector('.card')).backgroundColor"
    for url in (f"{failing}/index.html", f"{failing}/demo.html#case=dev/c9", f"{hostile}/demo.html"):
        page = visit(url, viewport={"width": 340, "height": 700}, color_scheme="dark")
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        assert page.evaluate(background) != "rgb(255, 255, 255)"
        page.emulate_media(media="print")
        assert page.evaluate(background) == "rgb(255, 255, 255)"


def test_the_address_names_all_that_is_on_screen(visit, failing):
    page = visit(f"{failing}/demo.html")
    page.fill("#search", "crates correct")
    page.select_option("#filter-tags", label="odd (125)")
    page.click("th.column-id button")
    page.click("text=c7 >> nth=-1")
    page.click("nav >> text=Slices")
    expect(page.locator("#slices")).to_be_in_viewport()
    copy = visit(page.url)
    assert listed(copy) == listed(page) and copy.input_value("#search") == "crates correct"
    assert copy.inner_text(".detail") == page.inner_text(".detail")
    page.click("#clear")
    page.click(".opener[aria-expanded=true]")
    assert page.url.endswith("#sort=id")
    assert listed(visit(f"{failing}/demo.html#outcome=quarantined")) == []


def test_paging_keeps_the_focus_in_view(visit, failing):
    page = visit(f"{failing}/demo.html", viewport={"width": 390, "height": 700})
    for _ in range(2):
        page.press("#next", "Enter")
        expect(page.locator(":focus")).to_be_in_viewport()
    assert listed(visit(page.url)) == listed(page)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Inputs with a long shared start, and wrong answers among 24 long labels."""
    project, labels = Project(tmp_path_factory.mktemp("awkward")), [f"category_{n}" for n in range(24)]
    asked = ['C:\\tmp "new"', "cafe\u0301", "שלום"]
    cases = [
        {"id": f"c{n}", "input": {"a": "Be brief. " * 30, "q": text}, "gold": labels[n]}
        for n, text in enumerate(asked)
    ]
    run(
        project.lane(
            "def decide(x):\n    return 'category_23'\n", None, cases, contract=f"answers = {labels}"
        )
    )
    return site(project)


def test_search_finds_text_inside_json_in_either_form(visit, awkward):
    page = visit(f"{awkward}/demo.html")
    for words, found in [
        ('C:\\tmp "new"', ["c0"]),
        ("C:\\\\tmp", ["c0"]),
        ("caf\xe9", ["c1"]),
        ("answered שלום", ["c2"]),
    ]:
        page.fill("#search", words)
        assert listed(page) == found
    page.click(".opener")
    assert '\n  "q": "שלום"\n}' in page.inner_text(".detail")


def test_a_phone_tells_cases_apart_and_print_keeps_the_wrong_cells(visit, awkward):
    page = visit(f"{awkward}/demo.html", viewport={"width": 390, "height": 700})
    cells = page.locator(".case .column-input")
    assert cells.first.is_visible() and len({text[:20] for text in cells.all_inner_texts()}) == 3
    page.emulate_media(media="print")
    assert page.inner_text("#confusion").count("category_23") == 3 and not page.is_visible(".matrix")


def test_changes_filter_by_kind_and_all_print(visit, failing):
    page = visit(f"{failing}/demo.html")
    shown = page.locator(".change-list .change:visible")
    everything = shown.count()
    page.check(".kinds [value=outcome]")
    assert shown.count() == 2 < everything and page.url.endswith("#change=outcome")
    page.emulate_media(media="print")
    assert shown.count() == everything
