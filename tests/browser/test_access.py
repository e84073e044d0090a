import pytest
from playwright.sync_api import expect

RICH = (
    "## Steps\n\n1. See [the docs](https://example.org/docs) on `groupby`\n\n> Mind the index\n\n"
    '```python\n# Totals\ndef total(frame):\n    return frame.groupby("a rather long column name").sum() * 100\n```\n\n'
    f"| month | region | product | sales |\n|---|---|---|--:|\n| May | Scandinavia | Thermometers | 12 |\n\n{'w' * 90}"
)
OVERFLOWING = """root => [...root.querySelectorAll('.cx, .cx-scroller, .op-header, .op-dock, .op-draft')]
    .filter(each => each.scrollWidth > each.clientWidth).map(each => each.className)"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_pages_fit_a_small_phone_and_axe_finds_nothing(study, visit, scheme):
    session = study.session("a participant with a long id", backend="rehearsal", level="review")
    session.send("w" * 90)
    session.reply(RICH)
    session.send(f"[[say {RICH}]]").wait_draft(20)
    session.send("[[fail 500]]")
    phone = {"viewport": {"width": 320, "height": 568}, "color_scheme": scheme, "has_touch": True, "is_mobile": True}
    chat, desk = (visit(session.link(role), **phone) for role in ("participant", "operator"))

    expect(desk.button("Approve")).to_be_in_viewport(ratio=1)
    expect(desk.draft.get_by_text("Steps")).to_be_in_viewport()
    expect(desk.recipient).to_be_in_viewport()
    for panel in (chat, desk):
        expect(panel.replies).to_have_count(1)
        expect(panel.box).to_be_in_viewport(ratio=1)
        expect(panel.button("Send")).to_be_in_viewport(ratio=1)
        assert panel.root.evaluate(OVERFLOWING) == []
        assert panel.violations() == []
    desk.button("Approve").click()
    expect(desk.button("Try again")).to_be_in_viewport(ratio=1)
    assert desk.violations() == []


def test_each_panel_has_one_log_and_one_element_by_the_name_of_its_box(both):
    session, chat, desk = both(backend="rehearsal", level="review")
    session.send("Reply to this message").wait_draft(20)
    session.send("and to this message")
    desk.button("Add note").click()
    for panel, own, other in ((chat, "Message", "Reply"), (desk, "Reply", "Message")):
        expect(panel.log).to_have_count(1)
        expect(panel.root.get_by_label(own)).to_have_count(1)
        expect(panel.root.get_by_role("textbox", name=own)).to_have_count(1)
        expect(panel.root.get_by_label(other)).to_have_count(0)
