"""An entity's page, and correcting its facts."""

from playwright.sync_api import expect

from tests.console.browser.tab import typed


def facts(tab):
    return tab.region("Facts").locator(".sentence")


def test_it_shows_types_aliases_and_where_a_fact_came_from(tab, page, space):
    space.configure(extraction="apply")
    space.write((typed("Orion", "Service", aliases=["checkout"]), "timeout", {"value": "30 s"}))
    space.remember("Orion uses Kafka. It was decided today.")

    tab.open("entity", id="checkout")

    expect(page.locator(".page-header")).to_contain_text("OrionServiceAlso known ascheckout")
    assert sorted(facts(tab).all_inner_texts()) == ["Orion timeout 30 s", "Orion uses Kafka"]
    expect(page.locator("blockquote q")).to_have_text("Orion uses Kafka.")
    tab.link("Open the note").click()
    expect(page.get_by_text("It was decided today.")).to_be_visible()


def test_the_timeline_and_the_date_fields_keep_the_two_clocks_apart(tab, page, space):
    space.write(("Ana", "livesIn", "Lisbon"), effective={"from": "2019-03-01", "to": "2024-01-01"})
    space.write(("Ana", "livesIn", "Berlin"), effective={"from": "2024-01-01"})
    tab.open("entity", id="Ana")

    lisbon, berlin = (page.locator(".timeline tr", has_text=city) for city in ("Lisbon", "Berlin"))
    expect(lisbon.locator("[data-clock=Held]")).to_have_text("Mar 1, 2019 – Jan 1, 2024")
    expect(lisbon.locator("[data-clock=Believed]")).to_contain_text("since")
    earlier, later = (row.locator(".bar.held").bounding_box() for row in (lisbon, berlin))
    assert abs(earlier["x"] + earlier["width"] - later["x"]) < 1

    page.get_by_label("Held on").fill("2020-06-01")
    tab.button("Apply").click()
    expect(facts(tab)).to_have_text(["Ana lives in Lisbon"])
    page.get_by_label("Known on").fill("2020-06-01")
    tab.button("Apply").click()
    expect(page.get_by_text("No facts at that time")).to_be_visible()


def test_a_fact_is_added_corrected_and_withdrawn_and_its_past_is_kept(tab, page, space):
    space.write(("Orion", "uses", "Memcached"))
    tab.open("entity", id="Orion", role="writer")

    tab.button("Correct").click()
    page.keyboard.type("Redis")
    tab.press("Tab")
    page.keyboard.type("We migrated\n")
    expect(facts(tab)).to_have_text(["Orion uses Redis"])
    expect(page.locator(".timeline .retired")).to_contain_text("revised by testerWe migrated")

    tab.button("Withdraw").click()
    tab.press("Escape")
    assert space.values("Orion") == ["Redis"]
    tab.button("Withdraw").click()
    page.get_by_role("dialog").get_by_role("button", name="Withdraw").click()
    expect(page.locator(".timeline .retired")).to_have_count(2)

    tab.button("Add a fact").click()
    page.get_by_label("Relation").fill("timeout")
    page.get_by_label("Value", exact=True).fill("30 s")
    page.get_by_label("The value is").select_option("A plain value")
    tab.button("Add").click()
    expect(facts(tab)).to_have_text(["Orion timeout 30 s"])
    [lookup] = space.call("recall", iris=["Orion"])["lookups"]
    assert [fact["o"].get("value") for fact in lookup["facts"]] == ["30 s"]


def test_a_correction_that_comes_too_late_says_so_and_keeps_what_was_typed(tab, page, space):
    [fact] = space.write(("Orion", "uses", "Memcached"))
    tab.open("entity", id="Orion")
    space.call("revise", target=fact["target"], replacement="Valkey")

    tab.button("Correct").click()
    with tab.failing("409"):
        with page.expect_response("**/revise") as refusal:
            page.keyboard.type("Redis\n")
        expect(page.get_by_role("alert")).to_have_text(refusal.value.json()["message"])
    expect(page.get_by_label("Orion uses")).to_have_value("Redis")


def test_a_proposers_correction_goes_to_review(tab, page, space):
    space.write(("Orion", "uses", "Memcached"))
    tab.open("entity", id="Orion", role="proposer")

    tab.button("Correct").click()
    page.keyboard.type("Redis\n")

    expect(page.get_by_text("Sent for review.")).to_be_visible()
    assert space.values("Orion") == ["Memcached"]
    tab.open("review")
    expect(page.locator(".diff li")).to_have_text(["−Orion uses Memcached", "+Orion uses Redis"])
