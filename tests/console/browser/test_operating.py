"""The audit log and the health page."""

from playwright.sync_api import expect


def test_the_audit_log_shows_filters_and_undoes_changes(tab, page, space):
    [fact] = space.write(("Orion", "uses", "Memcached"))
    space.call("revise", target=fact["target"], replacement="Redis")
    tab.open("audit")
    tools = page.locator("summary .badge")
    expect(tools).to_have_text(["revise", "write", "settings"])

    page.get_by_label("Entity name").fill("Redis")
    tab.press("Enter")
    expect(tools).to_have_text(["revise"])
    page.locator("summary").press("Enter")
    expect(page.locator(".changes")).to_contain_text("Orion uses Memcached")
    tab.button("Undo").click()
    expect(page.get_by_role("dialog")).to_contain_text("fact retiredOrion uses Redis")
    assert space.values("Orion") == ["Redis"]
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()

    expect(page.get_by_text("Change undone.")).to_be_visible()
    assert space.values("Orion") == ["Memcached"]


def test_a_failed_job_is_shown_with_its_reason_and_retried(tab, page, space):
    space.configure(extractor="model")
    note = space.remember("Orion uses Redis.")
    tab.open("health")
    expect(page.get_by_text("1 job failed.")).to_be_visible()
    expect(tab.region("Failed jobs")).to_contain_text("The model refused to read this note.")
    expect(page.locator(".figures > div", has_text="Notes")).to_have_text("Notes1")

    space.configure(extractor="rules")
    tab.button("Retry").click()
    expect(page.get_by_text("Queued 1 job again.")).to_be_visible()
    space.dev.settle(space.id)
    tab.button("Refresh").click()

    expect(page.get_by_text("Settled")).to_be_visible()
    assert space.call("get", id=note)["status"] == "processed"
