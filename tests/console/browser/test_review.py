"""The review inbox."""

import pytest
from playwright.sync_api import expect


def decided(space, status):
    return [
        each["diff"][-1]["text"] for each in space.call("proposals", status=status)["proposals"]
    ]


def test_proposals_are_accepted_rejected_and_dismissed_by_keyboard(tab, page, space):
    for sentence in ("Orion uses Redis.", "Vega uses Kafka.", "Lyra uses Postgres."):
        space.remember(f"Good morning. {sentence} That is all.")
    tab.open("review", role="reviewer")
    chosen = page.get_by_role("article").get_by_role("heading", level=2)

    expect(page.locator(".evidence")).to_have_text("Good morning. Orion uses Redis. That is all.")
    expect(page.locator("mark")).to_have_text("Orion uses Redis.")
    tab.press("j", "ArrowDown", "k", "a")
    expect(chosen).to_have_text("Lyra uses Postgres")
    tab.press("d")
    expect(chosen).to_have_text("Orion uses Redis")
    tab.press("Tab")
    page.get_by_label("Reason").press_sequentially("a bad read")  # Its letters decide nothing.
    tab.press("Tab", "r")

    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert space.values("Vega") == ["Kafka"]
    assert decided(space, "dismissed") == ["Lyra uses Postgres"]
    assert decided(space, "rejected") == ["Orion uses Redis"]
    tab.link("Rejected").click()
    expect(page.get_by_role("article")).to_contain_text("a bad read")


def test_a_slip_is_undone_with_one_key(tab, page, space):
    space.remember("Orion uses Redis.")
    tab.open("review", role="reviewer")
    tab.press("a")
    expect(page.get_by_text("Nothing to review")).to_be_visible()

    tab.press("u")

    expect(page.get_by_role("option")).to_contain_text("Orion uses Redis")
    assert space.values("Orion") == []


def test_a_key_held_down_or_a_double_click_decides_only_one(tab, page, space):
    space.remember("Orion uses Redis. Vega uses Kafka.")
    tab.open("review")

    page.keyboard.down("a")
    expect(page.get_by_role("option")).to_have_count(1)
    page.keyboard.down("a")
    page.keyboard.up("a")
    tab.button("Accept").dispatch_event("click", {"detail": 2})
    tab.press("d")

    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert len(decided(space, "accepted")) == len(decided(space, "dismissed")) == 1


@pytest.mark.parametrize(
    ("keep_both", "diff", "values"),
    [
        (False, ["−Ana livesIn Lisbon", "+Ana livesIn Berlin"], ["Berlin"]),
        (True, ["+Ana livesIn Berlin"], ["Berlin", "Lisbon"]),
    ],
)
def test_the_diff_is_what_accepting_does(tab, page, space, keep_both, diff, values):
    space.configure(singleValued=["livesIn"])
    space.write(("Ana", "livesIn", "Lisbon"))
    space.remember("I live in Berlin.", speaker="Ana")
    tab.open("review")

    page.get_by_label("Keep both values").set_checked(keep_both)
    expect(page.locator(".diff li")).to_have_text(diff)
    tab.button("Accept").click()

    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert space.values("Ana") == values


def test_a_proposal_that_someone_else_has_decided_says_so(tab, page, space):
    space.remember("Orion uses Redis.")
    with page.expect_response("**/review"):
        tab.open("review")
    [proposal] = space.call("proposals")["proposals"]
    space.call("review", decisions=[{"id": proposal["id"], "decision": "reject"}])

    with tab.failing("409"):
        tab.press("a")
        expect(page.get_by_role("alert")).to_contain_text("rejected")
    assert space.values("Orion") == []
