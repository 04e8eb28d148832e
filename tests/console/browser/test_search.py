"""Search, and the notes that it leads to."""

from playwright.sync_api import expect


def test_results_come_with_reasons_gaps_and_what_was_found_false(tab, page, space):
    space.write(("Orion", "uses", "Redis"))
    space.remember("Orion uses Memcached.", source="runbook.md")
    [proposal] = space.call("proposals")["proposals"]
    rejection = {"id": proposal["id"], "decision": "reject", "reason": "It never did"}
    space.call("review", decisions=[rejection])
    space.dev.settle(space.id)

    tab.open("search")
    page.keyboard.type("Does Orion use Redis or Memcached in Zanzibar?")
    tab.press("Enter")

    fact = page.locator(".result", has_text="Orion uses Redis")
    expect(fact.locator(".why")).to_contain_text("same words")
    expect(page.locator(".result", has_text="Memcached")).to_contain_text("runbook.md")
    expect(page.get_by_text("Nothing is known of Zanzibar.")).to_be_visible()
    expect(page.locator(".notice", has_text="Confirmed false")).to_contain_text("It never did")

    page.get_by_label("Kind of result").select_option("Facts only")
    tab.button("Search").click()
    expect(page.locator(".result")).to_have_count(1)
    tab.link("Redis").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Redis")
    page.go_back()
    expect(fact).to_be_visible()


def test_when_memory_does_not_know_the_nearest_are_a_click_away(tab, page, space):
    space.write(("Orion", "uses", "Redis"))
    space.dev.settle(space.id)

    tab.open("search", q="Which database does Zanzibar run?")
    expect(page.get_by_text("Memory does not know")).to_be_visible()
    tab.link("Show the nearest anyway").click()
    expect(page.locator(".result")).to_contain_text("Orion uses Redis")


def test_notes_page_and_filter_and_one_can_be_forgotten(tab, page, space):
    space.configure(extraction="off", embedContent=False)
    space.call("remember", notes=[{"content": f"Turn {n}"} for n in range(21)])
    note = space.remember("The launch slipped.", tags=["launch"])

    tab.open("notes")
    expect(page.locator(".rows > li")).to_have_count(20)
    tab.button("Show more").click()
    expect(page.locator(".rows > li")).to_have_count(22)
    expect(tab.button("Show more")).to_be_hidden()
    tab.link("#launch").click()
    expect(page.locator(".rows > li")).to_have_count(1)

    tab.link("Open the note").click()
    tab.button("Forget").click()
    page.keyboard.type("It did not")
    tab.press("Enter")
    expect(page.get_by_text("This note is forgotten")).to_be_visible()
    assert space.call("get", id=note)["forgottenBecause"] == "It did not"
