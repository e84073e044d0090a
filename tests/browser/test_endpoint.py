"""The operator's panel, for turns that come from the participant's own product."""

import pytest
from playwright.sync_api import expect

from tests.clients import programs_of
from tests.features.endpoint.products import Chat
from tests.features.endpoint.terminals import scrubbed
from tests.processes import Lab, free_port, until

GRANT = {"operator_links_run_code": True}


def test_a_wizard_reads_the_request_and_calls_the_products_tool_by_keyboard(study, visit):
    session = study.session("P01", permissions=GRANT)
    desk, product = visit(session.link("operator")), Chat(session.endpoint())
    product.history.append({"role": "system", "content": "You are <b>their</b> product."})
    product.say("Is it warm in Oslo?")
    expect(desk.prompts).to_have_text(["Is it warm in Oslo?"])
    desk.log.get_by_text("Whole request").click()
    expect(desk.root.get_by_role("region", name="Whole request")).to_contain_text("You are <b>their</b> product.")
    desk.box.fill("Let me look.")
    desk.press("Alt+i")
    expect(desk.root.get_by_role("combobox", name="Tool")).to_be_focused()
    assert desk.violations() == []
    desk.press("Tab")
    desk.page.keyboard.type("Oslo\n")
    assert product.hear() == ("Let me look.", [("weather", {"city": "Oslo"})])
    desk.shows("the product is running the tools")
    expect(desk.button("Call weather")).to_be_disabled()
    product.give("3 degrees")
    desk.log.get_by_role("list", name="Tool calls").get_by_text("weather").click()
    desk.shows("3 degrees")
    desk.say("No.")
    assert product.hear() == ("No.", [])


def test_at_review_the_operator_reads_a_models_call_and_changes_its_arguments(study, visit, model):
    session = study.session("P01", backend={"kind": "openai", "url": model.url}, level="review", permissions=GRANT)
    desk = visit(session.link("operator"))
    product = Chat(session.endpoint()).say('[[tool weather {"city": "Oslo"}]]')
    expect(desk.draft).to_contain_text("Calls weathercityOslo")
    desk.offers("ArrowUp", "Edit")
    desk.press("ArrowUp")
    desk.root.get_by_role("textbox", name="city").fill("Bergen")
    assert desk.violations() == []
    desk.button("Send").click()
    assert product.hear() == ("Let me check.", [("weather", {"city": "Bergen"})])
    until(lambda: len(study.tool_calls()))  # The product hears the logged reply, and its calls are noted just after.
    assert study.tool_calls().actor.tolist() == ["operator"]


def test_a_required_text_is_sent_empty_only_on_purpose_and_a_link_is_told_that_it_needs_the_grant(study, visit):
    session = study.session("P01")
    desk, product = visit(session.link("operator")), Chat(session.endpoint()).say("Anywhere")
    expect(desk.prompts).to_have_text(["Anywhere"])
    desk.press("Alt+i")
    expect(desk.root.locator(".op-product textarea:invalid")).to_have_count(1)
    desk.button("Leave empty").click()
    assert desk.violations() == []
    desk.button("Call weather").click()
    desk.shows("operator_links_run_code")
    assert not product.answer.done()
    session.set(permissions=GRANT)
    desk.button("Send").click()
    assert product.hear() == ("", [("weather", {"city": ""})])


@pytest.mark.full
@pytest.mark.timeout(400)
def test_jupyter_ai_gets_a_wizards_reply(study, processes, new_page, tmp_path):
    session, programs = study.session("P01"), programs_of("jupyter-ai")
    endpoint = session.endpoint()
    flags = [
        "--JupyternautExtension.initial_language_model=openai/assistant",
        f"--JupyternautExtension.model_parameters={ {'openai/assistant': {'api_base': str(endpoint.url)}} }",
        f"--MCPExtensionApp.mcp_port={free_port()}",
    ]
    lab = Lab(tmp_path / "notebooks", tmp_path / "jupyter", *flags, python=programs / "python")
    own = scrubbed(tmp_path / "home", programs) | lab.env
    own |= {"OPENAI_API_KEY": endpoint.key, "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    lab.command, lab.patience = ["env", "-i", *(f"{name}={value}" for name, value in own.items()), *lab.command], 240
    (lab.root / "help.chat").write_text("{}")
    processes(lab)
    page = new_page(viewport={"width": 1400, "height": 900})
    page.goto(f"{lab.url}lab/tree/help.chat?token={lab.token}")
    chat = page.get_by_role("main")
    expect(chat.get_by_text("Jupyternaut").first).to_be_visible(timeout=120_000)
    chat.locator(".jp-chat-input-container").get_by_role("combobox").first.fill("How do I sort a table?")
    page.keyboard.press("Enter")
    assert session.wait_turn(90).prompt == "How do I sort a table?"
    session.reply("Use sort_values.")
    expect(chat.get_by_text("Use sort_values.")).to_be_visible(timeout=60_000)
    assert study.turns().status.tolist() == ["answered"]
