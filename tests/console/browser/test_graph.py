"""The entity graph."""

import pytest
from playwright.sync_api import expect

from tests.console.browser.tab import typed

OVERLAPS = """() => {
  const labels = [...document.querySelectorAll(".node text")];
  const boxes = labels.map((each) => each.getBoundingClientRect()).filter((box) => box.width);
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const covered = boxes.filter((a, at) => boxes.slice(0, at).some((b) => meet(a, b)));
  return [boxes.length, covered.length];
}"""


@pytest.fixture
def small(space):
    space.write(
        (typed("Ana", "Person"), "owns", typed("Orion", "Service")),
        ("Orion", "uses", typed("Redis", "Technology")),
        (typed("Vega", "Service"), "uses", "Redis"),
        ("Orion", "timeout", {"value": "30 s"}),
    )


def node(page, name):
    return page.locator(f".node[aria-label^='{name},']")


def names(page):
    return sorted(page.locator(".node title").all_text_contents())


@pytest.mark.usefixtures("small")
def test_types_have_their_own_colours_and_filters_narrow_the_graph(tab, page):
    def colour(name):
        return node(page, name).locator(".disc").evaluate("(disc) => getComputedStyle(disc).fill")

    tab.open("graph")
    expect(page.locator(".tally")).to_have_text("4 entities, 3 links")
    assert colour("Orion") == colour("Vega")
    assert len({colour("Ana"), colour("Orion"), colour("Redis")}) == 3

    page.get_by_role("checkbox", name="Service").uncheck()
    assert names(page) == ["Ana", "Redis"]
    page.get_by_role("checkbox", name="Service").check()
    page.get_by_label("Relation", exact=True).select_option("owns")
    assert names(page) == ["Ana", "Orion"]


@pytest.mark.usefixtures("small")
def test_a_click_brings_in_neighbours_and_shows_the_facts(tab, page):
    tab.open("graph", **{"from": "Ana"})
    assert names(page) == ["Ana", "Orion"]

    node(page, "Orion").locator(".disc").click()

    expect(page.locator(".panel")).to_contain_text("Orion timeout 30 s")
    assert names(page) == ["Ana", "Orion", "Redis"]
    page.locator(".graph").click(position={"x": 5, "y": 5})
    expect(page.locator(".panel")).to_contain_text("Most linked here")


@pytest.mark.usefixtures("small")
def test_the_keyboard_reaches_moves_expands_zooms_and_opens(tab, page):
    def offset():
        ana, orion = (node(page, name).locator(".disc").bounding_box() for name in ("Ana", "Orion"))
        return orion["x"] - ana["x"], orion["y"] - ana["y"]

    tab.open("graph", **{"from": "Ana"})
    page.get_by_label("Relation", exact=True).focus()
    tab.press("Tab")
    expect(node(page, "Ana")).to_be_focused()
    dx, dy = offset()
    tab.press("+")
    assert sum(map(abs, offset())) > abs(dx) + abs(dy)
    tab.press("0")
    across, down = "ArrowRight" if dx > 0 else "ArrowLeft", "ArrowDown" if dy > 0 else "ArrowUp"
    tab.press(across if abs(dx) > abs(dy) else down)
    expect(node(page, "Orion")).to_be_focused()

    tab.press("Enter")
    expect(node(page, "Redis")).to_be_visible()
    tab.press("j", "o")
    expect(page.get_by_role("heading", level=1)).to_have_text("Redis")


def test_a_large_space_starts_small_grows_to_a_bound_and_stays_legible(tab, page, space):
    space.configure(embedContent=False)
    for start in range(0, 260, 20):
        space.write(*((f"service-{n}", "uses", "Redis") for n in range(start, start + 20)))

    tab.open("graph")
    expect(page.locator(".tally")).to_contain_text("Part of the space")
    assert page.locator(".node").count() <= 60

    tab.open("graph", **{"from": "Redis"})
    for shown in range(21, 250, 20):
        expect(page.locator(".node")).to_have_count(shown)
        tab.button("Expand").click()
    expect(page.get_by_text("250 entities at most")).to_be_visible()
    expect(page.locator(".node")).to_have_count(250)
    labels, overlapping = page.evaluate(OVERLAPS)
    assert labels > 10
    assert overlapping == 0
